package dev.starfeed.loader.batch;

import dev.starfeed.ddl.plan.WorkTable;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.loader.warehouse.Catalog;
import dev.starfeed.loader.warehouse.Session;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One session's work tables under one plan, and the planner's statistics on them and on the tables
 * that batches grow. It is good until a transaction is rolled back.
 *
 * <p>TRUNCATE and ANALYZE write to the catalog, which is too dear for every small batch. So small
 * tables are emptied by DELETE, and statistics are renewed only once they mislead.
 */
public final class Workspace {
  private static final long DEAD_ROWS_ALLOWED = 2_000;
  private static final long GROWTH_IGNORED = 50;
  private static final long MANY_ROWS = 2_000;
  private static final long HISTOGRAM_BUCKETS = 25;

  private static final class Use {
    long rows;
    long deadRows;
    long analyzedAt = -1;
    boolean used;
  }

  private final Session session;
  private final Map<Sql, Use> tables = new LinkedHashMap<>();
  private final Map<Sql, Long> sizes = new HashMap<>();
  private final Map<Sql, Long> written = new HashMap<>();

  public Workspace(Session session) {
    this.session = session;
    session.defer(Sql.of("DISCARD TEMP"));
  }

  public Session session() {
    return session;
  }

  /** Makes sure that the table exists. It is empty at the start of each batch. */
  void open(WorkTable table) {
    use(table).used = true;
  }

  void empty(WorkTable table) {
    emptying(table.name(), use(table)).ifPresent(session::defer);
    open(table);
  }

  void emptyAll() {
    tables.forEach((table, use) -> emptying(table, use).ifPresent(session::defer));
  }

  /** Runs statements that add rows to the table, and returns how many they added. */
  long fill(WorkTable table, List<Sql> statements) {
    open(table);
    return added(table, session.run(statements));
  }

  /** Notes that rows were added, and returns their number. */
  long added(WorkTable table, long rows) {
    Use use = use(table);
    use.used = true;
    use.rows += rows;
    if (rows > 0 && (use.analyzedAt < 0 || use.rows > 2 * use.analyzedAt + GROWTH_IGNORED)) {
      analyze(table.analyze());
      use.analyzedAt = use.rows;
    }
    return rows;
  }

  /** Notes writes to a lasting table, which autovacuum cannot see before they commit. */
  long wrote(Sql table, long rows) {
    long since = written.merge(table, rows, Long::sum);
    if (since > GROWTH_IGNORED && since > size(table)) {
      renewStatistics(table);
    }
    return rows;
  }

  /** Notes rows beyond a table's highest key, which the planner takes for one bucket's at most. */
  void appended(Sql table, long rows) {
    if (rows * HISTOGRAM_BUCKETS > size(table)) {
      renewStatisticsIfWritten(table);
    }
  }

  void renewStatisticsIfWritten(Sql table) {
    if (written.getOrDefault(table, 0L) > 0) {
      renewStatistics(table);
    }
  }

  public void renewStatistics(Sql table) {
    analyze(Sql.of("ANALYZE ${table}", table));
    sizes.remove(table);
    written.remove(table);
  }

  /**
   * Guards statements that merge so many rows into a lasting table. A nested loop over a table that
   * the statement itself is filling would take quadratic time.
   */
  List<Sql> merging(Sql table, long rows, List<Sql> statements) {
    return rows > MANY_ROWS && rows > size(table)
        ? List.of(
            Sql.of("SET LOCAL enable_nestloop = off"),
            Sql.join(";\n", statements),
            Sql.of("SET LOCAL enable_nestloop = on"))
        : statements;
  }

  /** A lasting table's rows, as of its statistics. */
  private long size(Sql table) {
    return sizes.computeIfAbsent(table, new Catalog(session)::estimatedRows);
  }

  // A value can make ANALYZE fail, such as a range too wide for a float. Plans then do without.
  private void analyze(Sql statement) {
    Sql block = Sql.of("BEGIN ${statement}; EXCEPTION WHEN OTHERS THEN NULL; END", statement);
    session.defer(Sql.of("DO ${block}", Sql.literal(block.text())));
  }

  private Use use(WorkTable table) {
    return tables.computeIfAbsent(
        table.name(),
        name -> {
          table.create().forEach(session::defer);
          return new Use();
        });
  }

  private static Optional<Sql> emptying(Sql table, Use use) {
    if (!use.used) {
      return Optional.empty();
    }
    // Statements that were rolled back have left rows too, though uncounted.
    use.deadRows += use.rows + 1;
    use.rows = 0;
    use.used = false;
    if (use.deadRows <= DEAD_ROWS_ALLOWED) {
      return Optional.of(Sql.of("DELETE FROM ${table}", table));
    }
    use.deadRows = 0;
    use.analyzedAt = -1;
    return Optional.of(Sql.of("TRUNCATE ${table}", table));
  }
}

package dev.starfeed.ddl.statement;

import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.plan.MirrorInput;
import dev.starfeed.ddl.sql.Sql;
import java.util.List;

/** Reduces a staging table to the changes that count, and applies them to the mirror. */
public record Dedupe(MirrorInput input) {
  /**
   * Keeps the last change of each row, or of each row and transaction, beside the row it replaces.
   */
  public Sql intoDelta() {
    return input.everyVersion() ? lastOfEachTransaction() : lastOfBatch();
  }

  private Sql lastOfBatch() {
    return Sql.of(
        """
        INSERT INTO ${delta}
        SELECT ${row}, ${before}latest.sf$txn, stored.sf$txn,
               latest.sf$op <> 'D', stored.sf$txn IS NOT NULL, stored.sf$txn IS NOT NULL, true, true
        FROM (SELECT DISTINCT ON (${key}) * FROM ${staging} ORDER BY ${key}, sf$seq DESC) AS latest
        LEFT JOIN ${mirror} AS stored ON ${sameRow}
        WHERE CASE WHEN stored.sf$txn IS NULL THEN latest.sf$op <> 'D'
                   ELSE latest.sf$op = 'D' OR ${differs} END
        """,
        input.delta().name(),
        Rows.of("latest", columns()),
        Rows.each(input.remembered(), column -> Rows.column("stored", column.name())),
        Sql.names(input.leadingKey()),
        new Staging(input).table().name(),
        input.table(),
        Rows.equal("stored", "latest", input.leadingKey()),
        Rows.differ("stored", "latest", columns()));
  }

  private Sql lastOfEachTransaction() {
    List<String> values = Column.names(input.remembered());
    return Sql.of(
        """
        INSERT INTO ${delta}
        SELECT *, sf$live <> sf$was_live OR sf$live AND ${differs}
        FROM (
          SELECT ${row}, ${before}latest.sf$txn,
                 coalesce(lag(latest.sf$txn) OVER history, stored.sf$txn) AS sf$was_txn,
                 latest.sf$op <> 'D' AS sf$live,
                 coalesce(lag(latest.sf$op) OVER history <> 'D', stored.sf$txn IS NOT NULL) AS sf$was_live,
                 stored.sf$txn IS NOT NULL AS sf$stored,
                 lead(latest.sf$txn) OVER history IS NULL AS sf$last
          FROM (SELECT DISTINCT ON (${key}, sf$txn) * FROM ${staging} ORDER BY ${key}, sf$txn, sf$seq DESC) AS latest
          LEFT JOIN ${mirror} AS stored ON ${sameRow}
          WINDOW history AS (PARTITION BY ${latestKey} ORDER BY latest.sf$txn)
        ) AS versions
        """,
        input.delta().name(),
        Rows.differ(
            Sql.names(values), Sql.list(values, column -> Sql.name(MirrorInput.was(column)))),
        Rows.of("latest", columns()),
        Rows.each(
            values,
            column ->
                Sql.of(
                    "lag(latest.${column}, 1, stored.${column}) OVER history AS ${was}",
                    Sql.name(column),
                    Sql.name(MirrorInput.was(column)))),
        Sql.names(input.leadingKey()),
        new Staging(input).table().name(),
        input.table(),
        Rows.equal("stored", "latest", input.leadingKey()),
        Rows.of("latest", input.leadingKey()));
  }

  /** Updates and deletes the rows that the mirror has. */
  public Sql mergeMirror() {
    return Sql.of(
        """
        MERGE INTO ${mirror} AS stored
        USING (SELECT * FROM ${delta} WHERE sf$last AND sf$stored) AS latest ON ${sameRow}
        WHEN MATCHED AND NOT latest.sf$live THEN DELETE
        WHEN MATCHED THEN UPDATE SET ${assignments}, sf$txn = latest.sf$txn
        """,
        input.table(),
        input.delta().name(),
        Rows.equal("stored", "latest", input.leadingKey()),
        Rows.assignments(columns(), "latest"));
  }

  /** Adds the rows that the delta has found to be new, with no second look-up. */
  public Sql extendMirror() {
    return Sql.of(
        """
        INSERT INTO ${mirror} (${columns}, sf$txn)
        SELECT ${columns}, sf$txn FROM ${delta} WHERE sf$last AND sf$live AND NOT sf$stored
        """,
        input.table(),
        Sql.names(columns()),
        input.delta().name());
  }

  private List<String> columns() {
    return Column.names(input.rowColumns());
  }
}

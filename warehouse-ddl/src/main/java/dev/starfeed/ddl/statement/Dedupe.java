package dev.starfeed.ddl.statement;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import dev.starfeed.ddl.dialect.Dialect;
import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.plan.MirrorInput;
import dev.starfeed.ddl.sql.Sql;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reduces a staging table to the changes that count, and applies them to the mirror. */
public record Dedupe(MirrorInput input) {
  /**
   * Keeps the last change of each row, or of each row and transaction, beside the row it replaces.
   */
  public List<Sql> intoDelta(@Nullable Frontier frontier) {
    if (frontier == null) {
      return List.of(intoDelta(staged(), input.table()));
    }
    return List.of(
        intoDelta(staged(frontier.notBeyond()), input.table()),
        intoDelta(
            staged(frontier.beyond()),
            Sql.of("(SELECT * FROM ${mirror} WHERE false)", input.table())));
  }

  private Sql intoDelta(Sql staged, Sql stored) {
    return input.everyVersion()
        ? lastOfEachTransaction(staged, stored)
        : lastOfBatch(staged, stored);
  }

  private Sql staged() {
    return new Staging(input).table().name();
  }

  private Sql staged(Sql filter) {
    return Sql.of("${staging} WHERE ${filter}", staged(), filter);
  }

  private Sql latest(Sql staged) {
    return lastOfEach(Sql.names(input.leadingKey()), staged);
  }

  private Sql lastOfEach(Sql key, Sql staged) {
    return Sql.of(
        "(${last})", dialect().firstOfEach(key, Sql.of("*"), staged, Sql.of("sf$seq DESC")));
  }

  private Dialect dialect() {
    return input.layout().dialect();
  }

  private Sql lastOfBatch(Sql staged, Sql stored) {
    return Sql.of(
        """
        INSERT INTO ${delta}
        SELECT ${row}, ${before}latest.sf$txn, stored.sf$txn,
               latest.sf$op <> 'D', stored.sf$txn IS NOT NULL, stored.sf$txn IS NOT NULL, true${shows}
        FROM ${latest} AS latest
        LEFT JOIN ${mirror} AS stored ON ${sameRow}
        WHERE CASE WHEN stored.sf$txn IS NULL THEN latest.sf$op <> 'D'
                   ELSE latest.sf$op = 'D' OR ${differs} END
        """,
        input.delta().name(),
        Rows.of("latest", columns()),
        Rows.each(input.remembered(), column -> Rows.column("stored", column.name())),
        shows(
            read ->
                Sql.of(
                    "stored.sf$txn IS NULL OR latest.sf$op = 'D' OR ${differs}",
                    Rows.differ(dialect(), "stored", "latest", read))),
        latest(staged),
        stored,
        Rows.equal("stored", "latest", input.leadingKey()),
        Rows.differ(dialect(), "stored", "latest", columns()));
  }

  private Sql lastOfEachTransaction(Sql staged, Sql stored) {
    List<String> values = Column.names(input.remembered());
    return Sql.of(
        """
        INSERT INTO ${delta}
        SELECT *${shows}
        FROM (
          SELECT ${row}, ${before}latest.sf$txn,
                 coalesce(lag(latest.sf$txn) OVER history, stored.sf$txn) AS sf$was_txn,
                 latest.sf$op <> 'D' AS sf$live,
                 coalesce(lag(latest.sf$op) OVER history <> 'D', stored.sf$txn IS NOT NULL) AS sf$was_live,
                 stored.sf$txn IS NOT NULL AS sf$stored,
                 lead(latest.sf$txn) OVER history IS NULL AS sf$last
          FROM ${latest} AS latest
          LEFT JOIN ${mirror} AS stored ON ${sameRow}
          WINDOW history AS (PARTITION BY ${latestKey} ORDER BY latest.sf$txn)
        ) AS versions
        """,
        input.delta().name(),
        shows(
            read ->
                Sql.of(
                    "sf$live <> sf$was_live OR sf$live AND ${differs}",
                    dialect()
                        .differ(
                            Rows.names(read),
                            Rows.names(Lists.transform(read, MirrorInput::was))))),
        Rows.of("latest", columns()),
        Rows.each(
            values,
            column ->
                Sql.of(
                    "lag(latest.${column}, 1, stored.${column}) OVER history AS ${was}",
                    Sql.name(column),
                    Sql.name(MirrorInput.was(column)))),
        lastOfEach(Sql.of("${key}, sf$txn", Sql.names(input.leadingKey())), staged),
        stored,
        Rows.equal("stored", "latest", input.leadingKey()),
        Rows.of("latest", input.leadingKey()));
  }

  /** Whether a change shows to each reader, which spares the others its keys. */
  private Sql shows(Function<List<String>, Sql> inColumns) {
    return new Sql(
        input.readings().stream()
            .map(read -> ",\n       " + inColumns.apply(read))
            .collect(joining()));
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
        SELECT ${columns}, sf$txn FROM ${delta} WHERE sf$last AND sf$live AND NOT sf$stored ORDER BY ${key}
        """,
        input.table(),
        Sql.names(columns()),
        input.delta().name(),
        Sql.names(input.leadingKey()));
  }

  /** Applies the last change of each row to a plain copy, which needs no delta. */
  public List<Sql> intoCopy(@Nullable Frontier frontier) {
    Target copy = requireNonNull(input.fed());
    return straightInto(input.layout().target(copy.name()), Column.names(copy.columns()), frontier);
  }

  /** The same for a mirror that stays beside its plain copy. */
  public List<Sql> intoMirror(@Nullable Frontier frontier) {
    return straightInto(input.table(), columns(), frontier);
  }

  private List<Sql> straightInto(Sql table, List<String> columns, @Nullable Frontier frontier) {
    Sql merge =
        Sql.of(
            """
            MERGE INTO ${copy} AS stored
            USING ${latest} AS latest ON ${sameRow}
            WHEN MATCHED AND latest.sf$op = 'D' THEN DELETE
            WHEN MATCHED AND ${differs}
              THEN UPDATE SET ${assignments}
            WHEN NOT MATCHED AND latest.sf$op <> 'D'
              THEN INSERT (${columns}) VALUES (${values})
            """,
            table,
            latest(frontier == null ? staged() : staged(frontier.notBeyond())),
            Rows.equal("stored", "latest", input.leadingKey()),
            Rows.differ(dialect(), "stored", "latest", columns),
            Rows.assignments(columns, "latest"),
            Sql.names(columns),
            Rows.of("latest", columns));
    return frontier == null
        ? List.of(merge)
        : List.of(
            merge,
            Sql.of(
                "INSERT INTO ${copy} (${columns}) SELECT ${columns} FROM ${latest} AS latest WHERE"
                    + " sf$op <> 'D'",
                table,
                Sql.names(columns),
                latest(staged(frontier.beyond()))));
  }

  private List<String> columns() {
    return Column.names(input.rowColumns());
  }
}

package dev.starfeed.ddl.statement;

import dev.starfeed.ddl.dialect.Dialect;
import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.plan.MirrorInput;
import dev.starfeed.ddl.source.Versions;
import dev.starfeed.ddl.sql.Sql;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes a mirror from a snapshot. The new copy lies beside the old until a transaction swaps them.
 */
public record MirrorTable(MirrorInput input) {
  public static final String NEXT_PREFIX = Layout.PREFIX + "next ";

  public Sql next() {
    return input.layout().own(nextName());
  }

  public String nextName() {
    return Sql.fitted(NEXT_PREFIX + input.tableName());
  }

  /** For a plain copy it has the target's form, so that it can become the target. */
  public Sql createNext() {
    Target copy = input.copy();
    return copy == null ? create(next()) : new TargetTable(input.layout(), copy).create(next());
  }

  Sql create(Sql table) {
    List<String> required = input.bag() ? List.of() : input.leadingKey();
    return Sql.of(
        "CREATE TABLE ${next} (${columns}sf$txn bigint NOT NULL DEFAULT 0)",
        table,
        Rows.each(
            input.rowColumns(),
            column ->
                Sql.of(
                    "${column}${required}",
                    column.definition(),
                    new Sql(" NOT NULL").when(required.contains(column.name())))));
  }

  public Sql copyOut(List<String> columns) {
    return Sql.of("COPY ${table} (${columns}) TO STDOUT", input.table(), Sql.names(columns));
  }

  public Sql copyNext() {
    // A row without columns comes as an empty line, which needs some column to go to.
    return copied().isEmpty()
        ? Sql.of("COPY ${next} (sf$copy) FROM STDIN (NULL '')", next())
        : Sql.of("COPY ${next} (${columns}) FROM STDIN", next(), Sql.names(copied()));
  }

  List<String> copied() {
    List<String> columns = new ArrayList<>(Column.names(input.mirror().columns()));
    if (input.inParts()) {
      columns.add(MirrorInput.PART.name());
    }
    return columns;
  }

  Sql hash() {
    Dialect dialect = input.layout().dialect();
    return dialect.sha256(dialect.text(Rows.names(copied())));
  }

  /** Puts the new copy in place of the old, and gives it its key. */
  public List<Sql> swap() {
    List<Sql> statements = new ArrayList<>();
    Guard guard = new Guard(input);
    if (guard.needed()) {
      statements.addAll(guard.buryDeleted(next()));
    }
    if (!input.layout().dialect().indexed()) {
      statements.add(fromNext());
      return statements;
    }
    statements.add(drop());
    statements.add(
        Sql.of("ALTER TABLE ${next} RENAME TO ${name}", next(), Sql.name(input.tableName())));
    if (input.bag()) {
      statements.add(
          Sql.of(
              """
              UPDATE ${mirror} AS stored SET sf$hash = counted.sf$hash, sf$copy = counted.sf$copy
              FROM (SELECT ctid AS sf$tid, ${hash} AS sf$hash, ${copy} AS sf$copy FROM ${mirror}) AS counted
              WHERE stored.ctid = counted.sf$tid
              """,
              input.table(),
              hash(),
              copyNumber()));
    }
    // A plain copy's mirror is read once, whole, and dropped.
    if (input.copy() == null) {
      statements.add(addKey());
    }
    return statements;
  }

  /** For a new copy that lies in files of the landing zone, and cannot become a table. */
  private Sql fromNext() {
    return Sql.of(
        "CREATE OR REPLACE TABLE ${mirror} AS SELECT ${columns}${counted}0::bigint AS sf$txn FROM"
            + " ${next}",
        input.table(),
        Rows.each(copied(), Sql::name),
        Sql.of("${hash} AS sf$hash, ${copy}::bigint AS sf$copy, ", hash(), copyNumber())
            .when(input.bag()),
        next());
  }

  private Sql copyNumber() {
    return Sql.of("(row_number() OVER (PARTITION BY ${hash} ORDER BY ${hash}))", hash());
  }

  Sql own() {
    return input.apart().table();
  }

  Sql addKey() {
    return Sql.of(
        "ALTER TABLE ${mirror} ADD PRIMARY KEY (${key})", own(), Sql.names(input.leadingKey()));
  }

  public Sql drop() {
    return Sql.of("DROP TABLE IF EXISTS ${mirror}", own());
  }

  /** Compares the mirror with the new copy. */
  public Comparison comparison() {
    Guard guard = new Guard(input);
    List<Column> columns = new ArrayList<>(input.mirror().columns());
    if (input.inParts()) {
      columns.add(MirrorInput.PART);
    }
    columns.removeIf(column -> column.name().equals(Versions.COLUMN.name()));
    return new Comparison(
        input.layout().dialect(),
        input.mirror().capture().table().identity(),
        input.leadingKey(),
        columns,
        guard.needed() ? guard.living(next()) : next(),
        input.table());
  }

  /** Finds whether the mirror, whose key is given, has a row that the new copy does not know. */
  public Sql findUnknownToNext(List<String> heldKey) {
    return Sql.of(
        """
        SELECT true FROM ${mirror} AS stored
        WHERE NOT EXISTS (SELECT FROM ${next} AS copied WHERE ${key} = ${heldKey}) LIMIT 1
        """,
        input.table(),
        next(),
        input.layout().dialect().text(Rows.values("copied", input.leadingKey())),
        input.layout().dialect().text(Rows.values("stored", heldKey)));
  }
}

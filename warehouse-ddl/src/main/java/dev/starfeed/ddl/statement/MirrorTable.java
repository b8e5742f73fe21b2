package dev.starfeed.ddl.statement;

import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.plan.MirrorInput;
import dev.starfeed.ddl.sql.Sql;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes a mirror from a snapshot. The new copy lies beside the old until a transaction swaps them.
 */
public record MirrorTable(MirrorInput input) {
  public static final String NEXT_PREFIX = Layout.PREFIX + "next ";

  public Sql next() {
    return input.layout().own(Sql.fitted(NEXT_PREFIX + input.tableName()));
  }

  public Sql createNext() {
    List<String> required = input.bag() ? List.of() : input.leadingKey();
    return Sql.of(
        "CREATE TABLE ${next} (${columns}sf$txn bigint NOT NULL DEFAULT 0)",
        next(),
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

  private List<String> copied() {
    List<String> columns = new ArrayList<>(Column.names(input.mirror().columns()));
    if (input.inParts()) {
      columns.add(MirrorInput.PART.name());
    }
    return columns;
  }

  Sql hash() {
    return Sql.of("sha256(convert_to(ROW(${columns})::text, 'UTF8'))", Sql.names(copied()));
  }

  /** Puts the new copy in place of the old, and gives it its key. */
  public List<Sql> swap() {
    List<Sql> statements = new ArrayList<>();
    statements.add(Sql.of("DROP TABLE IF EXISTS ${mirror}", input.table()));
    statements.add(
        Sql.of("ALTER TABLE ${next} RENAME TO ${name}", next(), Sql.name(input.tableName())));
    if (input.bag()) {
      statements.add(
          Sql.of(
              """
              UPDATE ${mirror} AS stored SET sf$hash = counted.sf$hash, sf$copy = counted.sf$copy
              FROM (SELECT ctid AS sf$tid, ${hash} AS sf$hash, row_number() OVER (PARTITION BY ${hash}) AS sf$copy FROM ${mirror}) AS counted
              WHERE stored.ctid = counted.sf$tid
              """,
              input.table(),
              hash()));
    }
    statements.add(
        Sql.of(
            "ALTER TABLE ${mirror} ADD PRIMARY KEY (${key})",
            input.table(),
            Sql.names(input.leadingKey())));
    return statements;
  }

  /** Gives the keys of the rows in which the mirror and the new copy differ. */
  public Sql differences() {
    return Checks.differences(
        input.mirror().capture().table().identity(), copied(), next(), input.table());
  }
}

package dev.starfeed.ddl.statement;

import static java.util.stream.Collectors.joining;

import dev.starfeed.ddl.dialect.Dialect;
import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.plan.MirrorInput;
import dev.starfeed.ddl.plan.WorkTable;
import dev.starfeed.ddl.source.SourceColumn;
import dev.starfeed.ddl.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One source table's staging table, and what makes each of its changes whole and keyed. */
public record Staging(MirrorInput input) {
  public WorkTable table() {
    List<Column> columns =
        new ArrayList<>(
            List.of(
                Column.of("sf$txn", "bigint"),
                Column.of("sf$seq", "bigint"),
                Column.of("sf$op", "\"char\""),
                Column.of("sf$unsent", "integer[]")));
    columns.addAll(input.rowColumns());
    input.mirror().retyped().forEach(column -> columns.add(Column.of(Reparse.raw(column), "text")));
    return new WorkTable("staging " + input.tableName(), columns, input.leadingKey(), List.of());
  }

  private List<String> sent() {
    return input.mirror().capture().sent().stream().map(SourceColumn::name).toList();
  }

  public Sql copy() {
    List<String> columns = new ArrayList<>(sent());
    columns.replaceAll(
        column -> input.mirror().retyped().contains(column) ? Reparse.raw(column) : column);
    if (input.inParts()) {
      columns.add(MirrorInput.PART.name());
    }
    return Sql.of(
        "COPY ${staging} (sf$txn, sf$seq, sf$op, sf$unsent${columns}) FROM STDIN",
        table().name(),
        new Sql(columns.stream().map(column -> ", " + Sql.name(column)).collect(joining())));
  }

  /** Drops what has landed of a transaction that lies beyond the batch. */
  public Sql dropAfter(long transaction) {
    return Sql.of(
        "DELETE FROM ${staging} WHERE sf$txn > ${last}", table().name(), Sql.number(transaction));
  }

  /** Reads the values of columns whose type the source may have changed. */
  public List<Sql> parseRetyped() {
    // Otherwise that was done as they landed.
    return dialect().procedural()
        ? new Reparse(input.mirror(), table().name()).statements()
        : List.of();
  }

  /** Gives the numbers of the columns that some change left out. */
  public Sql findUnsent() {
    return Sql.of(
        "SELECT DISTINCT ${numbers} FROM ${staging}",
        dialect().elements(Sql.of("sf$unsent")),
        table().name());
  }

  /**
   * Fills a value that the source left out, from the row's last change that has it or else from the
   * mirror. Each run follows one change of key, so it is repeated until it fills nothing.
   */
  public Sql fillUnsent(int number) {
    Sql column = Sql.name(sent().get(number));
    Sql filled =
        Sql.of(
            """
            (SELECT link.sf$seq, CASE WHEN link.sf$donor IS NOT NULL THEN donor.${column}
                                      ELSE (SELECT stored.${column} FROM ${mirror} AS stored WHERE ${sameRow}) END AS sf$value
             FROM (
               SELECT sf$seq, sf$unsent, ${key}, CASE WHEN sf$op = 'M' THEN sf$seq - 1 ELSE
                 max(CASE WHEN sf$op IN ('I', 'M') OR sf$op = 'U' AND (array_position(sf$unsent, ${number}) > 0) IS NOT TRUE THEN sf$seq END)
                   OVER (PARTITION BY ${key} ORDER BY sf$seq) END AS sf$donor
               FROM ${staging}
             ) AS link
             LEFT JOIN ${staging} AS donor ON donor.sf$seq = link.sf$donor
             WHERE array_position(link.sf$unsent, ${number}) > 0 AND (array_position(donor.sf$unsent, ${number}) > 0) IS NOT TRUE
            ) AS filled
            """,
            column,
            input.table(),
            Rows.equal("stored", "link", input.leadingKey()),
            Sql.names(input.leadingKey()),
            Sql.number(number),
            table().name());
    return update(
        Sql.of(
            "${column} = filled.sf$value, sf$unsent = array_remove(staged.sf$unsent, ${number})",
            column,
            Sql.number(number)),
        filled,
        "filled");
  }

  private Sql update(Sql assignments, Sql partners, String alias) {
    return dialect()
        .update(
            table().name(),
            "staged",
            assignments,
            partners,
            Sql.of("staged.sf$seq = ${alias}.sf$seq", new Sql(alias)));
  }

  private Dialect dialect() {
    return input.layout().dialect();
  }

  /** Computes the generated columns, which changes do not carry. */
  public Optional<Sql> generate() {
    List<Sql> assignments = new ArrayList<>();
    for (SourceColumn column : input.mirror().capture().columns()) {
      SourceColumn.Generated generated = column.generated();
      if (generated != null) {
        assignments.add(
            Sql.of(
                "${column} = (${value})",
                Sql.name(column.name()),
                new Sql(generated.expression())));
      }
    }
    return assignments.isEmpty()
        ? Optional.empty()
        : Optional.of(
            Sql.of(
                "UPDATE ${staging} SET ${values} WHERE sf$op NOT IN (${bare})",
                table().name(),
                Sql.join(", ", assignments),
                new Sql(input.bag() ? "'T'" : "'T', 'D'")));
  }

  /** Numbers a bag's changes: an insert adds the next copy of its row, a delete takes the last. */
  public Sql numberCopies() {
    Sql hash = new MirrorTable(input).hash();
    Sql counted =
        Sql.of(
            """
            (SELECT sf$seq, sf$hash,
                    CASE sf$cuts WHEN 0 THEN coalesce((SELECT max(sf$copy) FROM ${mirror} AS stored WHERE stored.sf$hash = hashed.sf$hash), 0) ELSE 0 END
                      + (sf$op = 'D')::int
                      + sum(CASE sf$op WHEN 'D' THEN -1 ELSE 1 END) OVER (PARTITION BY sf$hash, sf$cuts ORDER BY sf$seq) AS sf$copy
             FROM (SELECT sf$seq, sf$op, ${hash} AS sf$hash,
                          count(CASE WHEN sf$op = 'T' THEN 1 END) OVER (${byPart}ORDER BY sf$seq) AS sf$cuts
                   FROM ${staging}) AS hashed
             WHERE sf$op <> 'T'
            ) AS counted
            """,
            input.table(),
            input.mirror().columns().isEmpty()
                // Spark fails on a subquery that is correlated with a constant.
                ? Sql.of("CASE WHEN sf$seq IS NOT NULL THEN ${hash} END", hash)
                : hash,
            byPart(),
            table().name());
    return update(
        Sql.of("sf$hash = counted.sf$hash, sf$copy = counted.sf$copy"), counted, "counted");
  }

  /** Turns each truncate into a delete of every row that was there at that moment. */
  public List<Sql> expandTruncates() {
    Sql deletes =
        Sql.of(
            """
            INSERT INTO ${staging} (sf$txn, sf$seq, sf$op, ${key})
            SELECT cut.sf$txn, cut.sf$seq, 'D'::"char", ${storedKey}
            FROM (SELECT ${part}min(sf$txn) AS sf$txn, min(sf$seq) AS sf$seq FROM ${staging} WHERE sf$op = 'T' ${groups}) AS cut
            JOIN ${mirror} AS stored ON ${samePart}
            UNION ALL
            SELECT sf$cut_txn, sf$cut_seq, 'D', ${key}
            FROM (SELECT ${key}, sf$op, min(CASE WHEN sf$op = 'T' THEN sf$txn END) OVER later AS sf$cut_txn,
                         min(CASE WHEN sf$op = 'T' THEN sf$seq END) OVER later AS sf$cut_seq
                  FROM ${staging} WINDOW later AS (${byPart}ORDER BY sf$seq DESC)) AS staged
            WHERE sf$op NOT IN ('T', 'D') AND sf$cut_seq IS NOT NULL
            """,
            table().name(),
            Sql.names(input.leadingKey()),
            Rows.of("stored", input.leadingKey()),
            new Sql("sf$part, ").when(input.inParts()),
            new Sql(input.inParts() ? "GROUP BY sf$part" : "HAVING count(*) > 0"),
            input.table(),
            input.inParts() ? new Sql("stored.sf$part = cut.sf$part") : Sql.TRUE,
            byPart());
    return List.of(deletes, Sql.of("DELETE FROM ${staging} WHERE sf$op = 'T'", table().name()));
  }

  private Sql byPart() {
    return new Sql("PARTITION BY sf$part ").when(input.inParts());
  }
}

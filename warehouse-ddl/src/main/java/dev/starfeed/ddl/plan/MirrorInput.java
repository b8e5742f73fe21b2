package dev.starfeed.ddl.plan;

import static java.util.stream.Collectors.joining;

import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.model.Mirror;
import dev.starfeed.ddl.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A mirror. Each of its rows knows the transaction that wrote it, and each row of its delta the row
 * that it replaced, so that together they give the table as of any transaction of the batch.
 *
 * @param linked the columns that routes read
 * @param lookups the lists of columns by which replaced rows are looked up
 */
public record MirrorInput(
    Layout layout, Mirror mirror, List<String> linked, Set<List<String>> lookups) implements Input {
  public static final Column PART = Column.of("sf$part", "bigint");

  /** A bag's rows are told apart by their content and, among equal ones, by counting. */
  private static final List<Column> BAG_KEY =
      List.of(Column.of("sf$hash", "bytea"), Column.of("sf$copy", "bigint"));

  @Override
  public String schema() {
    return layout.ownSchema();
  }

  @Override
  public String tableName() {
    return mirror.name();
  }

  public boolean bag() {
    return mirror.capture().table().identity().isEmpty();
  }

  public boolean inParts() {
    return mirror.capture().table().inParts();
  }

  public boolean everyVersion() {
    return mirror.capture().everyVersion();
  }

  /** The columns that tell rows apart. */
  @Override
  public List<String> leadingKey() {
    List<String> key =
        new ArrayList<>(bag() ? Column.names(BAG_KEY) : mirror.capture().table().identity());
    if (inParts()) {
      key.add(PART.name());
    }
    return key;
  }

  /** The captured columns, and those that Starfeed adds to tell rows apart. */
  public List<Column> rowColumns() {
    List<Column> columns = new ArrayList<>(mirror.columns());
    if (inParts()) {
      columns.add(PART);
    }
    if (bag()) {
      columns.addAll(BAG_KEY);
    }
    return columns;
  }

  /** The columns whose values before a change are needed. */
  public List<Column> remembered() {
    return mirror.columns().stream()
        .filter(column -> everyVersion() || linked.contains(column.name()))
        .toList();
  }

  /** The name of a column's value before a change. */
  public static String was(String column) {
    return Sql.fitted(Layout.PREFIX + "was " + column);
  }

  @Override
  public WorkTable delta() {
    List<Column> columns = new ArrayList<>(rowColumns());
    remembered().forEach(column -> columns.add(column.renamed(was(column.name()))));
    Stream.of("sf$txn", "sf$was_txn").forEach(name -> columns.add(Column.of(name, "bigint")));
    Stream.of("sf$live", "sf$was_live", "sf$stored", "sf$last", "sf$differs")
        .forEach(name -> columns.add(Column.of(name, "boolean")));
    return new WorkTable(
        "delta " + mirror.name(),
        columns,
        lookups.stream()
            .map(
                lookup ->
                    Sql.of(
                        "(${columns}, sf$txn, sf$was_txn) WHERE sf$was_live",
                        Sql.list(lookup, column -> Sql.name(was(column)))))
            .toList());
  }

  @Override
  public Sql changed(List<String> columns) {
    if (leadingKey().containsAll(columns)) {
      return Sql.of(
          "(SELECT ${columns}sf$txn FROM ${delta} WHERE sf$differs)",
          each(columns, name -> name),
          delta().name());
    }
    return Sql.of(
        """
        (SELECT ${columns}sf$txn FROM ${delta} WHERE sf$differs AND sf$live
         UNION ALL SELECT ${before}sf$txn FROM ${delta} WHERE sf$differs AND sf$was_live)
        """,
        each(columns, name -> name),
        delta().name(),
        each(columns, MirrorInput::was));
  }

  // The filter stands outside the union, as only bare branches are open to index look-ups.
  @Override
  public Sql possible(List<String> columns) {
    return Sql.of(
        """
        (SELECT ${columns}sf$from, sf$to FROM (
           SELECT ${columns}sf$txn AS sf$from, 9223372036854775807 AS sf$to, true AS sf$live FROM ${table}
           UNION ALL SELECT ${before}sf$was_txn, sf$txn, sf$was_live FROM ${delta}) sf$versions WHERE sf$live)
        """,
        each(columns, name -> name),
        table(),
        each(columns, MirrorInput::was),
        delta().name());
  }

  /** These columns of the rows as they stood after a transaction of the batch. */
  public Sql asOf(List<String> columns, Sql transaction) {
    return Sql.of(
        """
        (SELECT ${columns} FROM ${versions} sf$then
         WHERE sf$from <= ${transaction} AND ${transaction} < sf$to)
        """,
        Sql.names(columns),
        possible(columns),
        transaction);
  }

  private static Sql each(List<String> columns, UnaryOperator<String> name) {
    return new Sql(
        columns.stream().map(column -> Sql.name(name.apply(column)) + ", ").collect(joining()));
  }
}

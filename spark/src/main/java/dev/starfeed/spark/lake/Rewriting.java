package dev.starfeed.spark.lake;

import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.ddl.sql.Token;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Parquet files take no INSERT, MERGE or DELETE. So each is turned into a query: for the rows that
 * it adds to a work table, or for all that the table has afterwards.
 */
record Rewriting(Command command, List<Column> columns) {
  /** The further column of such a query: what becomes of the row. */
  static final String FATE = "sf$fate";

  static final int KEPT = 0;
  private static final int WRITTEN = 1;
  static final int DELETED = 2;

  private Sql table() {
    return Sql.join(".", Lists.transform(command.table(), Sql::name));
  }

  Sql withFates() {
    return switch (command.verb()) {
      case "INSERT" -> added();
      case "MERGE" -> afterMerge();
      case "DELETE" -> afterDelete();
      default -> throw new IllegalArgumentException("A work table takes no " + command.verb());
    };
  }

  /** For {@code INSERT INTO table [(columns)] query}. */
  private Sql added() {
    Token first = command.rest().get(0);
    boolean listed = first.is("(");
    List<String> given =
        listed
            ? first.inside().stream().filter(Token::isName).map(Token::name).toList()
            : Column.names(columns);
    return Sql.of(
        "SELECT ${values}, ${written} AS ${fate} FROM (\n${query}\n) AS sf$added (${given})",
        typed(columns, column -> given.contains(column) ? Sql.name(column) : new Sql("NULL")),
        Sql.number(WRITTEN),
        Sql.name(FATE),
        command.from(listed ? 1 : 0),
        Sql.names(given));
  }

  /** For {@code DELETE FROM table [AS alias] WHERE condition}. */
  private Sql afterDelete() {
    int where = Token.find(command.rest(), "WHERE");
    return Sql.of(
        "SELECT *, CASE WHEN ${condition} THEN ${deleted} ELSE ${kept} END AS ${fate} FROM ${table}"
            + " ${alias}",
        command.from(where + 1),
        Sql.number(DELETED),
        Sql.number(KEPT),
        Sql.name(FATE),
        table(),
        where == 0 ? Sql.EMPTY : command.text(command.rest().subList(0, where)));
  }

  /**
   * For {@code MERGE INTO table AS alias USING (query) AS other ON condition}, with clauses for
   * matched rows alone.
   */
  private Sql afterMerge() {
    List<List<Token>> parts = Token.split(command.rest(), "MATCHED");
    List<Token> head = withoutWhen(parts.get(0));
    Sql alias = new Sql(head.get(1).text());
    StringBuilder fates = new StringBuilder();
    Map<String, StringBuilder> values = new HashMap<>();
    for (List<Token> part : parts.subList(1, parts.size())) {
      List<Token> clause = withoutWhen(part);
      int action = Token.find(clause, "UPDATE", "DELETE");
      String when = " WHEN sf$matched " + command.text(clause.subList(0, action)) + " ";
      Map<String, Sql> assigned = assignments(clause.subList(action, clause.size()));
      fates.append(when).append(assigned.isEmpty() ? DELETED : WRITTEN);
      assigned.forEach(
          (column, value) ->
              values
                  .computeIfAbsent(column, any -> new StringBuilder())
                  .append(when)
                  .append(value));
    }
    return Sql.of(
        """
        SELECT ${values}, CASE${fates} ELSE ${kept} END AS ${fate}
        FROM ${table} AS ${alias}
        LEFT JOIN (SELECT *, true AS sf$matched FROM ${partners}) ${other} ${on}
        """,
        typed(
            columns,
            column ->
                values.containsKey(column)
                    ? new Sql("CASE" + values.get(column) + " ELSE " + alias.dot(column) + " END")
                    : alias.dot(column)),
        new Sql(fates.toString()),
        Sql.number(KEPT),
        Sql.name(FATE),
        table(),
        alias,
        command.text(head.subList(3, Token.find(head, "ON"))),
        command.text(head.subList(4, 6)),
        command.text(head.subList(Token.find(head, "ON"), head.size())));
  }

  private static List<Token> withoutWhen(List<Token> part) {
    return Iterables.getLast(part).is("WHEN") ? part.subList(0, part.size() - 1) : part;
  }

  /** None for a DELETE. */
  private Map<String, Sql> assignments(List<Token> action) {
    return Token.split(action.subList(Math.min(2, action.size()), action.size()), ",").stream()
        .collect(toMap(one -> one.get(0).name(), one -> command.text(one.subList(2, one.size()))));
  }

  /** A select list that gives values their columns' types and names. */
  static Sql typed(List<Column> columns, Function<String, Sql> value) {
    return Sql.list(
        columns,
        column ->
            Sql.of(
                "CAST(${value} AS ${type}) AS ${name}",
                value.apply(column.name()),
                new Sql(column.type()),
                Sql.name(column.name())));
  }
}

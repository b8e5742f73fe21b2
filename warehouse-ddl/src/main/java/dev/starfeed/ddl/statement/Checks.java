package dev.starfeed.ddl.statement;

import dev.starfeed.ddl.dialect.Dialect;
import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.plan.Plan;
import dev.starfeed.ddl.plan.Upkeep;
import dev.starfeed.ddl.sql.Sql;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** What {@code verify} asks of a target. Each query gives the keys at fault, as JSON objects. */
public record Checks(Plan plan, Target target) {
  /**
   * The keys of the rows in which two tables differ. Text decides, but is slow to make, so rows
   * that a join can pair are first compared as they are stored.
   *
   * @param unique the columns that tell rows apart, if any do
   */
  static Sql differences(
      Dialect dialect,
      List<String> key,
      List<String> unique,
      List<String> columns,
      Sql wanted,
      Sql found) {
    if (key.isEmpty()) {
      return uneven(dialect, key, columns, wanted, found);
    }
    Sql joinable = NullPattern.noNulls(unique).holds("side");
    BiFunction<Sql, Sql, Sql> rows =
        (table, filter) ->
            Sql.of(
                "(SELECT *, true AS sf$there FROM ${table} AS side WHERE ${filter})",
                table,
                filter);
    Sql rest = Sql.of("NOT (${joinable})", joinable);
    return Sql.of(
        """
        SELECT ${name} FROM (
          SELECT ${key} FROM ${wanted} AS one FULL JOIN ${found} AS other USING (${unique})
          WHERE CASE WHEN one.sf$there IS NULL OR other.sf$there IS NULL THEN true
                     WHEN ${differs} THEN ${one} <> ${other} END
        ) AS pairs
        UNION ${rest}
        """,
        Rows.json(dialect, "pairs", key),
        Sql.names(key),
        rows.apply(wanted, joinable),
        rows.apply(found, joinable),
        Sql.names(unique),
        Rows.differ(dialect, "one", "other", columns),
        dialect.text(Rows.values("one", columns)),
        dialect.text(Rows.values("other", columns)),
        uneven(dialect, key, columns, rows.apply(wanted, rest), rows.apply(found, rest)));
  }

  /** The keys of the rows that two tables do not have equally often. */
  private static Sql uneven(
      Dialect dialect, List<String> key, List<String> columns, Sql wanted, Sql found) {
    return Sql.of(
        """
        SELECT DISTINCT ${name} FROM (
          SELECT ${key}${text} AS sf$text, 1 AS sf$side FROM ${wanted} AS one
          UNION ALL SELECT ${key}${text}, -1 FROM ${found} AS other
        ) AS sides
        GROUP BY ${key}sf$text HAVING sum(sf$side) <> 0
        """,
        key.isEmpty()
            ? dialect.json(List.of("row"), List.of(Sql.of("sf$text")))
            : Rows.json(dialect, "sides", key),
        Rows.each(key, Sql::name),
        dialect.text(Rows.names(columns)),
        wanted,
        found);
  }

  private Sql table() {
    return plan.layout().target(target.name());
  }

  /** Compares the live rows with the incoming table, which holds the whole query's result. */
  public Sql rows() {
    Upkeep upkeep = plan.upkeep(target.name());
    List<String> columns =
        Column.names(target.columns()).stream()
            .filter(column -> !upkeep.select().readsClock(column))
            .toList();
    return differences(
        plan.dialect(),
        target.key(),
        target.key(),
        columns,
        Sql.of("(SELECT * FROM ${incoming} WHERE sf$live)", upkeep.incoming().name()),
        Sql.of(
            "(SELECT * FROM ${table} AS stored WHERE ${live} AND ${notHeld})",
            table(),
            TargetTable.live(target, "stored"),
            notHeld(upkeep)));
  }

  private Sql notHeld(Upkeep upkeep) {
    return Sql.all(
        Stream.of(target.key(), upkeep.scope())
            .distinct()
            .map(
                columns ->
                    Sql.of(
                        "NOT EXISTS (SELECT FROM ${rejects} AS held WHERE held.target = ${target}"
                            + " AND held.key = ${key})",
                        plan.layout().own(Rejects.TABLE),
                        Sql.literal(target.name()),
                        Rows.json(plan.dialect(), "stored", columns)))
            .toList());
  }

  public Sql versions() {
    return keysOf(new History(plan, plan.upkeep(target.name())).misdated());
  }

  /** The live members whose versions disagree in a column that has no history. */
  public Sql typeOne() {
    Upkeep upkeep = plan.upkeep(target.name());
    return keysOf(
        Sql.of(
            """
            SELECT ${key} FROM ${table} AS stored WHERE ${notHeld} GROUP BY ${key}
            HAVING bool_or(${live}) AND count(DISTINCT ${text}) > 1
            """,
            Sql.names(target.key()),
            table(),
            notHeld(upkeep),
            TargetTable.live(target, "stored"),
            plan.dialect().text(Rows.names(new History(plan, upkeep).typeOne()))));
  }

  public Sql references() {
    return keysOf(
        new References(plan, target)
            .astray(
                Sql.of(
                    "${key}true", Rows.each(target.key(), column -> Rows.column("sf$row", column))),
                Sql.TRUE));
  }

  public Sql calendarDays() {
    return keysOf(new Calendar(plan.layout(), target).wrongDays());
  }

  public Sql unknownMember() {
    return Sql.of(
        "SELECT ${key} WHERE NOT EXISTS (SELECT FROM ${table} WHERE ${surrogate} = -1)",
        plan.dialect().json(List.of(target.surrogateKey()), List.of(Sql.number(-1))),
        table(),
        Sql.name(target.surrogateKey()));
  }

  private Sql keysOf(Sql rows) {
    return Sql.of(
        "SELECT DISTINCT ${key} FROM (${rows}) AS wrong",
        Rows.json(plan.dialect(), "wrong", target.key()),
        rows);
  }
}

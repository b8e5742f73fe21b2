package dev.starfeed.ddl.statement;

import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.model.Reference;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.plan.Plan;
import dev.starfeed.ddl.plan.Upkeep;
import dev.starfeed.ddl.sql.Sql;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** What {@code verify} asks of a target. */
public record Checks(Plan plan, Target target) {
  private Sql table() {
    return plan.layout().target(target.name());
  }

  /** Compares the live rows with the incoming table, which holds the whole query's result. */
  public Comparison rows() {
    Upkeep upkeep = plan.upkeep(target.name());
    return compare(
        target.columns().stream()
            .filter(column -> !upkeep.select().readsClock(column.name()))
            .toList(),
        Sql.of("(SELECT * FROM ${incoming} WHERE sf$live)", upkeep.incoming().name()),
        Sql.of(
            "(SELECT * FROM ${table} AS stored WHERE ${live} AND ${notHeld})",
            table(),
            TargetTable.live(target, "stored"),
            notHeld(upkeep)));
  }

  /** Fills the incoming table from a variant of the target's query. */
  public Sql evaluate(Sql query) {
    return Sql.of(
        "INSERT INTO ${incoming} SELECT sf$query.*, 0, true FROM (${query}) AS sf$query",
        plan.upkeep(target.name()).incoming().name(),
        query);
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

  public Check versions() {
    return new Check(keysOf(new History(plan, plan.upkeep(target.name())).misdated()), null);
  }

  /** The live members whose versions disagree in a column that has no history. */
  public Check typeOne() {
    Upkeep upkeep = plan.upkeep(target.name());
    List<String> columns = new History(plan, upkeep).typeOne();
    return new Check(
        keysOf(
            Sql.of(
                """
                SELECT ${key} FROM ${table} AS stored WHERE ${notHeld} GROUP BY ${key}
                HAVING bool_or(${live}) AND count(DISTINCT ${text}) > 1
                """,
                Sql.names(target.key()),
                table(),
                notHeld(upkeep),
                TargetTable.live(target, "stored"),
                plan.dialect().text(Rows.names(columns)))),
        compare(
            columns.stream().map(target::column).toList(),
            Sql.of(
                "(SELECT * FROM ${table} AS stored WHERE ${live})",
                table(),
                TargetTable.live(target, "stored")),
            table()));
  }

  public Check references() {
    List<String> columns = target.references().stream().map(Reference::column).toList();
    Function<String, Sql> asStored = column -> Sql.name("sf$stored " + columns.indexOf(column));
    Sql astray =
        new References(plan, target)
            .astray(
                Sql.of(
                    "${key}${stored}",
                    Rows.each(target.key(), column -> Rows.column("sf$row", column)),
                    Sql.list(
                        columns,
                        column ->
                            Sql.of(
                                "${value} AS ${name}",
                                Rows.column("sf$row", column),
                                asStored.apply(column)))),
                Sql.TRUE);
    return new Check(
        keysOf(astray),
        target.key().isEmpty()
            ? null
            : compare(
                columns.stream().map(column -> Column.of(column, "bigint")).toList(),
                Sql.of("(${astray})", astray),
                Sql.of(
                    "(SELECT ${key}, ${stored} FROM (${astray}) AS astray)",
                    Sql.names(target.key()),
                    Sql.list(
                        columns,
                        column ->
                            Sql.of(
                                "${value} AS ${name}", asStored.apply(column), Sql.name(column))),
                    astray)));
  }

  public Check calendarDays() {
    Sql due = new Calendar(plan.layout(), target).wrongDays();
    return new Check(keysOf(due), compare(target.columns(), Sql.of("(${due})", due), table()));
  }

  public Check unknownMember() {
    return new Check(
        Sql.of(
            "SELECT ${key} WHERE NOT EXISTS (SELECT FROM ${table} WHERE ${surrogate} = -1)",
            plan.dialect().json(List.of(target.surrogateKey()), List.of(Sql.number(-1))),
            table(),
            Sql.name(target.surrogateKey())),
        null);
  }

  private Comparison compare(List<Column> columns, Sql expected, Sql found) {
    return new Comparison(plan.dialect(), target.key(), target.key(), columns, expected, found);
  }

  private Sql keysOf(Sql rows) {
    return Sql.of(
        "SELECT DISTINCT ${key} FROM (${rows}) AS wrong",
        Rows.json(plan.dialect(), "wrong", target.key()),
        rows);
  }
}

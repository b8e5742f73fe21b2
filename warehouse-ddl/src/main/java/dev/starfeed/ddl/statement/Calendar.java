package dev.starfeed.ddl.statement;

import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.model.Functions;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.model.TargetSpec;
import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.sql.Sql;
import java.util.List;

/** A date dimension, which grows as facts need it. */
public record Calendar(Layout layout, Target target) {
  static final String DATE = "date";

  private record Field(String name, String type, String value) {}

  private static final List<Field> FIELDS =
      List.of(
          new Field(DATE, Column.DATE, "day"),
          new Field("year", "integer", "extract(year FROM day)"),
          new Field("quarter", "integer", "extract(quarter FROM day)"),
          new Field("month", "integer", "extract(month FROM day)"),
          new Field(
              "month_name",
              "text",
              "to_char(make_date(2000, extract(month FROM day)::int, 1), 'FMMonth')"),
          new Field("day_of_month", "integer", "extract(day FROM day)"),
          new Field("day_of_week", "integer", "extract(isodow FROM day)"),
          // By way of a week that began on a Monday, since to_char takes no date past the year
          // 294276.
          new Field(
              "day_name",
              "text",
              "to_char(make_date(2024, 1, extract(isodow FROM day)::int), 'FMDay')"),
          new Field("iso_year", "integer", "extract(isoyear FROM day)"),
          new Field("iso_week", "integer", "extract(week FROM day)"),
          new Field("is_weekend", "boolean", "extract(isodow FROM day) > 5"));

  public static Target named(String name, String surrogate) {
    return new Target(
        name,
        TargetSpec.Kind.CALENDAR,
        "",
        FIELDS.stream().map(field -> Column.of(field.name, field.type)).toList(),
        List.of(),
        List.of(DATE),
        List.of(),
        surrogate,
        true,
        List.of(),
        List.of(),
        Functions.NONE);
  }

  /** Adds the days that a query gives, each with its whole year if that lies in the usual span. */
  Sql add(Sql days) {
    return Sql.of(
        """
        INSERT INTO ${calendar} (${surrogate}, ${columns})
        WITH missing AS (
          SELECT day FROM (SELECT DISTINCT * FROM (${days}) AS named) AS named (day)
          WHERE day >= '0001-01-01' AND day < 'infinity' AND NOT EXISTS (SELECT FROM ${calendar} WHERE date = day)
        ), years AS (
          SELECT DISTINCT extract(year FROM day)::int AS year FROM missing WHERE day BETWEEN '1900-01-01' AND '2100-12-31'
        ), days AS (
          SELECT day FROM missing
          UNION SELECT make_date(year, 1, 1) + generate_series(0, make_date(year, 12, 31) - make_date(year, 1, 1)) FROM years
        )
        SELECT ${key}, ${values}
        FROM days ORDER BY day
        ON CONFLICT DO NOTHING
        """,
        layout.target(target.name()),
        Sql.name(target.surrogateKey()),
        Sql.names(Column.names(target.columns())),
        days,
        Sql.of(
            "extract(year FROM day) * 10000 + extract(month FROM day) * 100 + extract(day FROM"
                + " day)"),
        values());
  }

  private static Sql values() {
    return Sql.list(FIELDS, field -> new Sql(field.value));
  }

  /** The days whose columns do not follow from their date, with the values that do. */
  Sql wrongDays() {
    return Sql.of(
        """
        SELECT due.* FROM ${calendar} AS stored
        CROSS JOIN LATERAL (SELECT ${values} FROM (SELECT stored.date AS day) AS one) AS due (${columns})
        WHERE stored.date IS NOT NULL AND (${stored}) IS DISTINCT FROM (${due})
        """,
        layout.target(target.name()),
        values(),
        Sql.names(Column.names(target.columns())),
        Rows.of("stored", Column.names(target.columns())),
        Rows.of("due", Column.names(target.columns())));
  }

  public Sql mend() {
    return Sql.of(
        "UPDATE ${calendar} AS stored SET ${assignments} FROM (${wrong}) AS due WHERE stored.date ="
            + " due.date",
        layout.target(target.name()),
        Rows.assignments(Column.names(target.columns()), "due"),
        wrongDays());
  }
}

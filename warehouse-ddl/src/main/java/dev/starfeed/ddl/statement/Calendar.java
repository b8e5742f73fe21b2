package dev.starfeed.ddl.statement;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CaseFormat;
import dev.starfeed.ddl.dialect.Dialect;
import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.model.Functions;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.model.TargetSpec;
import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.sql.Sql;
import java.time.DayOfWeek;
import java.time.Month;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** A date dimension, which grows as facts need it. */
public record Calendar(Layout layout, Target target) {
  static final String DATE = "date";

  private static final Sql DAY = new Sql("day");

  // The span that is filled by whole years. One stray date outside it must not add millennia.
  private static final int FIRST_YEAR = 1900;
  private static final int LAST_YEAR = 2100;

  private record Field(String name, String type, Function<Dialect, Sql> value) {}

  private static final List<Field> FIELDS =
      List.of(
          new Field(DATE, Column.DATE, dialect -> DAY),
          number("year", "year"),
          number("quarter", "quarter"),
          number("month", "month"),
          word("month_name", "month", Month.values()),
          number("day_of_month", "day"),
          number("day_of_week", "isodow"),
          word("day_name", "isodow", DayOfWeek.values()),
          number("iso_year", "isoyear"),
          number("iso_week", "week"),
          new Field(
              "is_weekend",
              "boolean",
              dialect -> Sql.of("${weekday} > 5", dialect.extract("isodow", DAY))));

  private static Field number(String name, String field) {
    return new Field(name, "integer", dialect -> dialect.extract(field, DAY));
  }

  private static Field word(String name, String field, Enum<?>[] words) {
    Sql all =
        Sql.literal(
            Stream.of(words)
                .map(word -> CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, word.name()))
                .collect(joining(" ")));
    return new Field(
        name,
        "text",
        dialect ->
            Sql.of("split_part(${words}, ' ', ${number})", all, dialect.extract(field, DAY)));
  }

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

  /** Adds the days that a query gives, and the whole years up to those in the usual span. */
  Sql add(Sql days) {
    Dialect dialect = layout.dialect();
    List<String> columns = new ArrayList<>(List.of(target.surrogateKey()));
    columns.addAll(Column.names(target.columns()));
    Defaults defaults = new TargetTable(layout, target).defaultsBeside(columns);
    return Sql.of(
        """
        INSERT INTO ${calendar} (${columns}${others})
        WITH missing AS (
          SELECT day FROM (SELECT DISTINCT * FROM (${days}) AS named) AS named (day)
          WHERE ${real} AND NOT EXISTS (SELECT FROM ${calendar} WHERE date = day)
        ), years AS (
          SELECT year FROM ${usualYears}, (${needed}) AS needed, (${filled}) AS filled
          WHERE needed.earliest IS NOT NULL
            AND year BETWEEN least(needed.earliest, filled.earliest) AND greatest(needed.latest, filled.latest)
        ), days AS (
          SELECT day FROM missing
          UNION SELECT make_date(year, 1, 1) + passed FROM (SELECT year, ${upTo} AS passed FROM years) AS spans
          WHERE make_date(year, 1, 1) + passed <= make_date(year, 12, 31)
        )
        SELECT ${year}::bigint * 10000 + ${month} * 100 + ${day}, ${values}${defaults}
        FROM days WHERE NOT EXISTS (SELECT FROM ${calendar} WHERE date = day) ORDER BY day${unlessPresent}
        """,
        layout.target(target.name()),
        Sql.names(columns),
        defaults.columns(),
        days,
        dialect.isCalendarDay(DAY),
        usualYears(),
        span(new Sql("missing"), DAY),
        span(layout.target(target.name()), new Sql(DATE)),
        dialect.upTo(Sql.number(365)),
        dialect.extract("year", DAY),
        dialect.extract("month", DAY),
        dialect.extract("day", DAY),
        values(),
        defaults.values(),
        dialect.unlessPresent());
  }

  private Sql usualYears() {
    return Sql.of(
        "(SELECT ${first} + passed AS year FROM (SELECT ${upTo} AS passed) AS counted) AS usual",
        Sql.number(FIRST_YEAR),
        layout.dialect().upTo(Sql.number(LAST_YEAR - FIRST_YEAR)));
  }

  /** The earliest and the latest of the usual years in which a table has days. */
  private Sql span(Sql table, Sql day) {
    return Sql.of(
        "SELECT ${earliest} AS earliest, ${latest} AS latest FROM ${table} WHERE ${day} BETWEEN"
            + " ${first} AND ${last}",
        layout.dialect().extract("year", Sql.of("min(${day})", day)),
        layout.dialect().extract("year", Sql.of("max(${day})", day)),
        table,
        day,
        Sql.literal(FIRST_YEAR + "-01-01"),
        Sql.literal(LAST_YEAR + "-12-31"));
  }

  /** Gives the first day of each year that is missing between the first and the last. */
  public Sql gaps() {
    Sql table = layout.target(target.name());
    return Sql.of(
        """
        SELECT make_date(usual.year, 1, 1) FROM ${usualYears}, (${filled}) AS filled
        WHERE usual.year BETWEEN earliest AND latest
          AND NOT EXISTS (SELECT FROM ${calendar} AS stored WHERE ${year} = usual.year)
        """,
        usualYears(),
        span(table, new Sql(DATE)),
        table,
        layout.dialect().extract("year", new Sql("stored.date")));
  }

  public Sql fillGaps() {
    return add(gaps());
  }

  private Sql values() {
    return Sql.list(FIELDS, field -> field.value.apply(layout.dialect()));
  }

  /** The days whose columns do not follow from their date, with the values that do. */
  Sql wrongDays() {
    List<String> columns = Column.names(target.columns());
    return Sql.of(
        """
        SELECT DISTINCT due.* FROM ${calendar} AS stored
        JOIN (SELECT ${values} FROM (SELECT date AS day FROM ${calendar}) AS days) AS due (${columns}) ON due.date = stored.date
        WHERE ${differs}
        """,
        layout.target(target.name()),
        values(),
        Sql.names(columns),
        Rows.differ(layout.dialect(), "stored", "due", columns));
  }

  public Sql mend() {
    return layout
        .dialect()
        .update(
            layout.target(target.name()),
            "stored",
            Rows.assignments(Column.names(target.columns()), "due"),
            Sql.of("(${wrong}) AS due", wrongDays()),
            Sql.of("stored.date = due.date"));
  }
}

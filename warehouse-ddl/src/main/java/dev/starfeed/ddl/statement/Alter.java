package dev.starfeed.ddl.statement;

import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.sql.Sql;

/** Changes one column of a mirror or a target in place. */
public record Alter(Sql table) {
  public Sql add(Column column) {
    return Sql.of("ALTER TABLE ${table} ADD COLUMN ${column}", table, column.definition());
  }

  public Sql drop(String column) {
    return Sql.of("ALTER TABLE ${table} DROP COLUMN ${column}", table, Sql.name(column));
  }

  public Sql rename(String from, String to) {
    return Sql.of(
        "ALTER TABLE ${table} RENAME COLUMN ${from} TO ${to}", table, Sql.name(from), Sql.name(to));
  }

  /** Converts as an assignment would, which keeps the table's file where the new type allows it. */
  public Sql widen(Column column) {
    return Sql.of(
        "ALTER TABLE ${table} ALTER COLUMN ${column} TYPE ${type}",
        table,
        Sql.name(column.name()),
        column.fullType());
  }

  /** How a value gets to another type. */
  public enum Way {
    CAST(""),
    TEXT("::text");

    private final String first;

    Way(String first) {
      this.first = first;
    }

    private Sql cast(Sql value, String type) {
      return new Sql(value + first + "::" + type);
    }
  }

  /** Fails for a value that the new type cannot take. */
  public Sql convert(Column column, Way way) {
    return Sql.of(
        "${widen} USING ${value}", widen(column), way.cast(Sql.name(column.name()), column.type()));
  }

  /** For a column whose values are all about to be computed again. */
  public Sql reset(Column column) {
    return Sql.of("${widen} USING NULL", widen(column));
  }

  /** Fails if converting would lose some of a value. */
  public Sql requireLossless(Column from, Column to, Way way) {
    Sql value = Sql.name(from.name());
    Sql converted = way.cast(value, to.type());
    // Text may spell one value in many ways, so it is enough that the type's limits cut nothing
    // off.
    Sql kept =
        (Column.isText(from.type()) || from.type().equals("json"))
                && !Column.isText(to.type())
                && to.comparable()
            ? Sql.of("${converted} = ${whole}", converted, way.cast(value, to.baseType()))
            : Sql.of(
                from.baseType().equals("numeric")
                    ? "${back} = ${value}"
                    : "${back}::text = ${value}::text COLLATE \"C\"",
                way.cast(converted, from.type()),
                value);
    return Sql.of(
        "SELECT 1 / (NOT EXISTS (SELECT FROM ${table} WHERE NOT (${kept})))::int", table, kept);
  }
}

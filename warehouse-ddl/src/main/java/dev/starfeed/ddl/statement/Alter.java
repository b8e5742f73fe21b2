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

  /** Converts by way of the text form, and fails for a value that the new type cannot read. */
  public Sql convert(Column column) {
    return Sql.of(
        "${widen} USING ${column}::text::${type}",
        widen(column),
        Sql.name(column.name()),
        new Sql(column.type()));
  }

  /** For a column whose values are all about to be computed again. */
  public Sql reset(Column column) {
    return Sql.of("${widen} USING NULL", widen(column));
  }

  /** Fails if converting would change some value's text form. */
  public Sql requireLossless(Column column) {
    return Sql.of(
        "SELECT 1 / (count(*) = 0)::int FROM ${table} WHERE ${column}::text::${type}::text <>"
            + " ${column}::text COLLATE \"C\"",
        table,
        Sql.name(column.name()),
        new Sql(column.type()));
  }
}

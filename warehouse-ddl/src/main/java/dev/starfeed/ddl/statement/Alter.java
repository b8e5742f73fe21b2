package dev.starfeed.ddl.statement;

import dev.starfeed.ddl.dialect.Dialect;
import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.sql.Sql;
import java.util.ArrayList;
import java.util.List;

/** Changes one column of a mirror or a target in place. */
public record Alter(Dialect dialect, Sql table) {
  public Sql add(Column column) {
    return dialect.addColumn(table, column, column.definition(), Sql.of("NULL"));
  }

  /** Adds a column that is like another, and has its values. */
  public List<Sql> duplicate(Column column, String name) {
    return List.of(
        add(column.renamed(name)),
        Sql.of(
            "UPDATE ${table} SET ${copy} = ${column}",
            table,
            Sql.name(name),
            Sql.name(column.name())));
  }

  /** Gives a column another's values, where that has one. */
  public Sql overlay(String column, String other) {
    return Sql.of(
        "UPDATE ${table} SET ${column} = coalesce(${other}, ${column})",
        table,
        Sql.name(column),
        Sql.name(other));
  }

  /** Gives a column another's values in the versions after a member's last one that has its own. */
  public Sql fillLastVersions(Target dimension, String column, String other) {
    Sql surrogate = Sql.name(dimension.surrogateKey());
    return dialect.update(
        table,
        "stored",
        Rows.assignments(List.of(column), "twin"),
        Sql.of(
            """
            (SELECT ${surrogate}, stored.${other} AS ${column},
               count(stored.${column}) OVER (PARTITION BY ${key} ORDER BY valid_from DESC) AS sf$later
             FROM ${table} AS stored) AS twin
            """,
            surrogate,
            Sql.name(other),
            Sql.name(column),
            Sql.names(dimension.key()),
            table),
        Sql.of("stored.${surrogate} = twin.${surrogate} AND twin.sf$later = 0", surrogate));
  }

  public Sql drop(String column) {
    return dialect.dropColumn(table, column);
  }

  /**
   * Drops columns, and leaves none of their bytes in the table's file. A drop alone only hides
   * them, but resetting the last column writes the table anew.
   */
  public List<Sql> erase(List<Column> columns) {
    List<Sql> statements =
        new ArrayList<>(columns.stream().map(Column::name).map(this::drop).toList());
    if (!columns.isEmpty()) {
      statements.add(columns.size() - 1, reset(columns.get(columns.size() - 1)));
    }
    return statements;
  }

  public Sql rename(String from, String to) {
    return Sql.of(
        "ALTER TABLE ${table} RENAME COLUMN ${from} TO ${to}", table, Sql.name(from), Sql.name(to));
  }

  /** For a type that holds every value. */
  public Sql widen(Column column) {
    return dialect.retypeColumn(table, column, null);
  }

  /** How a value gets to another type. */
  public enum Way {
    CAST(""),
    TEXT("::text");

    private final String first;

    Way(String first) {
      this.first = first;
    }

    public Sql cast(Sql value, String type) {
      return new Sql(value + first + "::" + type);
    }
  }

  /** Fails for a value that the new type cannot take. */
  public Sql convert(Column column, Way way) {
    return dialect.retypeColumn(table, column, way.cast(Sql.name(column.name()), column.type()));
  }

  /** For a column whose values are all about to be computed again. */
  public Sql reset(Column column) {
    return dialect.retypeColumn(table, column, Sql.of("NULL"));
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

package dev.starfeed.ddl.statement;

import static java.util.stream.Collectors.joining;

import dev.starfeed.ddl.dialect.Dialect;
import dev.starfeed.ddl.sql.Sql;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/** Pieces of SQL about the columns of one or two rows. */
final class Rows {
  static final Sql FIRST_DAY = new Sql("timestamptz '1900-01-01 00:00:00+00'");
  static final Sql LAST_DAY = new Sql("timestamptz '9999-12-31 00:00:00+00'");

  private Rows() {}

  static Sql of(String alias, Collection<String> columns) {
    return Sql.list(columns, column -> column(alias, column));
  }

  static Sql column(String alias, String column) {
    return new Sql(alias).dot(column);
  }

  /** The pieces with a comma after each, to stand before further ones. */
  static <T> Sql each(Collection<T> items, Function<? super T, Sql> piece) {
    return new Sql(items.stream().map(item -> piece.apply(item) + ", ").collect(joining()));
  }

  static Sql equal(String left, String right, Collection<String> columns) {
    return Sql.all(
        columns.stream()
            .map(name -> Sql.of("${left} = ${right}", column(left, name), column(right, name)))
            .toList());
  }

  static Sql allNull(String alias, Collection<String> columns) {
    return Sql.all(
        columns.stream().map(name -> Sql.of("${column} IS NULL", column(alias, name))).toList());
  }

  static Sql assignments(Collection<String> columns, String from) {
    return Sql.list(
        columns, name -> Sql.of("${column} = ${value}", Sql.name(name), column(from, name)));
  }

  static List<Sql> values(String alias, Collection<String> columns) {
    return columns.stream().map(column -> column(alias, column)).toList();
  }

  static List<Sql> names(Collection<String> columns) {
    return columns.stream().map(Sql::name).toList();
  }

  static Sql differ(Dialect dialect, String left, String right, Collection<String> columns) {
    return dialect.differ(values(left, columns), values(right, columns));
  }

  /** The form in which keys are listed for users. */
  static Sql json(Dialect dialect, String alias, List<String> columns) {
    return dialect.json(columns, values(alias, columns));
  }
}

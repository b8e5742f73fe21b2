package dev.starfeed.ddl.statement;

import static java.util.stream.Collectors.joining;

import dev.starfeed.ddl.dialect.Dialect;
import dev.starfeed.ddl.sql.Sql;
import java.util.Map;
import java.util.stream.Stream;

/** The values that an insert must spell out, as the warehouse would not fill them in. */
public record Defaults(Map<String, Sql> byColumn) {
  public static Defaults of(Dialect dialect, Map<String, Sql> byColumn) {
    return new Defaults(dialect.fillsDefaults() ? Map.of() : byColumn);
  }

  /** To follow a list of columns. */
  public Sql columns() {
    return after(byColumn.keySet().stream().map(Sql::name));
  }

  /** To follow their values. */
  public Sql values() {
    return after(byColumn.values().stream());
  }

  /** The same, each under its column's name. */
  Sql named() {
    return after(
        byColumn.entrySet().stream()
            .map(
                value ->
                    Sql.of("${value} AS ${column}", value.getValue(), Sql.name(value.getKey()))));
  }

  private static Sql after(Stream<Sql> pieces) {
    return new Sql(pieces.map(piece -> ", " + piece).collect(joining()));
  }
}

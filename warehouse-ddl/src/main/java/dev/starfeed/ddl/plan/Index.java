package dev.starfeed.ddl.plan;

import dev.starfeed.ddl.sql.Sql;
import java.util.List;

/**
 * An index that Starfeed keeps on a mirror or a target. Its name follows from its definition.
 *
 * @param definition as it follows the table's name in {@code CREATE INDEX}
 * @param optional whether to do without it if PostgreSQL cannot index the expression
 */
public record Index(String schema, String table, Sql definition, boolean unique, boolean optional) {
  public static Index on(String schema, String table, List<String> columns) {
    return new Index(schema, table, Sql.of("(${columns})", Sql.names(columns)), false, false);
  }

  public static Index unique(String schema, String table, List<String> columns) {
    return new Index(
        schema, table, Sql.of("(${columns}) NULLS NOT DISTINCT", Sql.names(columns)), true, false);
  }

  public String name() {
    return Sql.fitted(Layout.PREFIX + table + "_" + Sql.digest(definition.text()));
  }

  public Sql create() {
    return Sql.of(
        "CREATE ${unique}INDEX IF NOT EXISTS ${name} ON ${table} ${definition}",
        new Sql("UNIQUE ").when(unique),
        Sql.name(name()),
        Sql.name(schema, table),
        definition);
  }
}

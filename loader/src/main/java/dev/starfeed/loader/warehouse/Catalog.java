package dev.starfeed.loader.warehouse;

import static java.util.stream.Collectors.toMap;

import com.google.common.collect.ImmutableListMultimap;
import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.ddl.statement.TargetTable;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the warehouse's catalog says of its tables. */
public record Catalog(Session session) {
  public List<Column> columns(Sql table) {
    return columns(List.of(table)).get(table);
  }

  /** A table that is not there has none. */
  public ImmutableListMultimap<Sql, Column> columns(List<Sql> tables) {
    return ImmutableListMultimap.copyOf(
        session.query(
            Sql.of(
                """
                SELECT name, attname, format_type(atttypid, atttypmod),
                       CASE WHEN attcollation NOT IN (0, 100) THEN attcollation::regcollation::text END
                FROM unnest(ARRAY[${tables}]::text[]) AS name
                JOIN pg_attribute ON attrelid = to_regclass(name) AND attnum > 0 AND NOT attisdropped ORDER BY attnum
                """,
                Sql.list(tables, table -> Sql.literal(table.text()))),
            row ->
                Map.entry(
                    new Sql(row.getString(1)),
                    new Column(row.getString(2), row.getString(3), row.getString(4)))));
  }

  /** The names of a schema's tables, views and other relations. */
  public Set<String> relations(String schema) {
    return Set.copyOf(
        session.strings(
            Sql.of(
                "SELECT relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE"
                    + " nspname = ${schema}",
                Sql.literal(schema))));
  }

  /** The tables of a schema that some pipeline has marked as its own, each with its mark. */
  public Map<String, String> marks(String schema) {
    return pairs(
        Sql.of(
            """
            SELECT relname, coalesce(obj_description(k.oid, 'pg_constraint'), '')
            FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace n ON n.oid = relnamespace
            WHERE nspname = ${schema} AND conname = ${mark}
            """,
            Sql.literal(schema),
            Sql.literal(TargetTable.MARK)));
  }

  /** The names of Starfeed's indexes on a schema's tables, each with its table. */
  public Map<String, String> ownIndexes(String schema) {
    return pairs(
        Sql.of(
            "SELECT indexname, tablename FROM pg_indexes WHERE schemaname = ${schema} AND"
                + " starts_with(indexname, ${prefix})",
            Sql.literal(schema),
            Sql.literal(Layout.PREFIX)));
  }

  /** The names of a schema's functions, each with the signature that drops it. */
  public Map<String, String> functions(String schema) {
    return pairs(
        Sql.of(
            "SELECT proname, p.oid::regprocedure::text FROM pg_proc p JOIN pg_namespace n ON"
                + " n.oid = pronamespace WHERE nspname = ${schema}",
            Sql.literal(schema)));
  }

  /** The planner's idea of a table's size. */
  public long estimatedRows(Sql table) {
    return session.number(
        Sql.of(
            "SELECT greatest(reltuples, 0)::bigint FROM pg_class WHERE oid = ${table}::regclass",
            Sql.literal(table.text())));
  }

  private Map<String, String> pairs(Sql query) {
    return session.query(query, row -> Map.entry(row.getString(1), row.getString(2))).stream()
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue, (one, other) -> one));
  }
}

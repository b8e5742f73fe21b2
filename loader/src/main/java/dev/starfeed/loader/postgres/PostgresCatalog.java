package dev.starfeed.loader.postgres;

import static java.util.stream.Collectors.toMap;

import com.google.common.collect.ImmutableListMultimap;
import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.ddl.statement.TargetTable;
import dev.starfeed.loader.warehouse.Catalog;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the warehouse's catalog says of its tables. */
public record PostgresCatalog(PostgresSession session) implements Catalog {
  /** A table that is not there has none. */
  @Override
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

  @Override
  public Set<String> relations() {
    return relations(session.layout().schema());
  }

  Set<String> relations(String schema) {
    return Set.copyOf(
        session.strings(
            Sql.of(
                "SELECT relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE"
                    + " nspname = ${schema}",
                Sql.literal(schema))));
  }

  @Override
  public Map<String, String> marks() {
    return pairs(
        Sql.of(
            """
            SELECT relname, coalesce(obj_description(k.oid, 'pg_constraint'), '')
            FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace n ON n.oid = relnamespace
            WHERE nspname = ${schema} AND conname = ${mark}
            """,
            Sql.literal(session.layout().schema()),
            Sql.literal(TargetTable.MARK)));
  }

  @Override
  public void mark(Target target, String mark) {
    session.run(new TargetTable(session.layout(), target).mark(mark));
  }

  @Override
  public List<String> viewsOf(Sql table, String column) {
    return session.strings(
        Sql.of(
            """
            SELECT DISTINCT ev_class::regclass::text FROM pg_depend JOIN pg_rewrite r ON classid = 'pg_rewrite'::regclass AND r.oid = objid
            JOIN pg_attribute ON refclassid = 'pg_class'::regclass AND attrelid = refobjid AND attnum = refobjsubid
            WHERE attrelid = ${table}::regclass AND attname = ${column}
            """,
            Sql.literal(table.text()),
            Sql.literal(column)));
  }

  /** An administrator may have added an extension in a new schema, or moved one. */
  @Override
  public void refresh() {
    session.run(Extensions.search(false));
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

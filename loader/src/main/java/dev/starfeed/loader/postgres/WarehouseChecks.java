package dev.starfeed.loader.postgres;

import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.ddl.statement.TargetTable;
import dev.starfeed.loader.warehouse.Session;
import dev.starfeed.loader.warehouse.State;
import java.util.ArrayList;
import java.util.List;

/** What the warehouse's server and user must offer. */
record WarehouseChecks(State state, String where) {
  List<Problem> problems() {
    Session session = state.session();
    String role = session.string(Sql.of("SELECT quote_ident(current_user)")).orElseThrow();
    String database =
        session.string(Sql.of("SELECT quote_ident(current_database())")).orElseThrow();
    List<Problem> problems = new ArrayList<>();
    if (holds(Sql.of("current_setting('transaction_read_only')::boolean"))) {
      problems.add(
          Problem.setup(
              "The warehouse takes no writes",
              where,
              "Point the URL at the primary, or run ALTER ROLE "
                  + role
                  + " SET default_transaction_read_only = off;"));
    }
    if (!holds(Sql.of("has_database_privilege(current_database(), 'TEMPORARY')"))) {
      problems.add(
          lacks(
              role,
              "create temporary tables",
              "GRANT TEMPORARY ON DATABASE " + database + " TO " + role));
    }
    if (!holds(Sql.of("has_function_privilege('pg_control_system()', 'EXECUTE')"))) {
      problems.add(
          lacks(
              role,
              "read the server's identity",
              "GRANT EXECUTE ON FUNCTION pg_control_system() TO " + role));
    }
    for (String schema : List.of(state.layout().schema(), state.layout().ownSchema())) {
      Sql name = Sql.literal(schema);
      String quoted = session.string(Sql.of("SELECT quote_ident(${name})", name)).orElseThrow();
      if (!holds(Sql.of("EXISTS (SELECT FROM pg_namespace WHERE nspname = ${name})", name))) {
        if (!holds(Sql.of("has_database_privilege(current_database(), 'CREATE')"))) {
          problems.add(
              lacks(
                  role,
                  "create the schema " + quoted,
                  "CREATE SCHEMA " + quoted + " AUTHORIZATION " + role));
        }
      } else if (!holds(
          Sql.of(
              "has_schema_privilege(${name}, 'USAGE') AND has_schema_privilege(${name}, 'CREATE')",
              name))) {
        problems.add(
            lacks(
                role,
                "create tables in " + quoted,
                "GRANT USAGE, CREATE ON SCHEMA " + quoted + " TO " + role));
      }
    }
    for (String table : othersTables()) {
      problems.add(
          lacks(
              role,
              "alter " + table + ", which another role owns",
              "ALTER TABLE " + table + " OWNER TO " + role));
    }
    return problems;
  }

  /** The tables of an earlier run under another role. */
  private List<String> othersTables() {
    return state
        .session()
        .strings(
            Sql.of(
                """
                SELECT format('%I.%I', nspname, relname) FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
                WHERE relkind = 'r' AND NOT pg_has_role(relowner, 'USAGE')
                  AND (nspname = ${own}
                    OR nspname = ${schema} AND c.oid IN (SELECT conrelid FROM pg_constraint WHERE conname = ${mark}))
                ORDER BY 1
                """,
                Sql.literal(state.layout().ownSchema()),
                Sql.literal(state.layout().schema()),
                Sql.literal(TargetTable.MARK)));
  }

  private boolean holds(Sql condition) {
    return state.session().finds(Sql.of("SELECT true WHERE ${condition}", condition));
  }

  private Problem lacks(String role, String what, String sql) {
    return Problem.setup("The user " + role + " may not " + what, where, "Run " + sql + ";");
  }
}

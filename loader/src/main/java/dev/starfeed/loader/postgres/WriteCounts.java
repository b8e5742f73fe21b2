package dev.starfeed.loader.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.starfeed.ddl.plan.Plan;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.loader.warehouse.Written;
import java.util.Map;
import java.util.TreeMap;

/** Counts a transaction's writes to the targets by kind, which MERGE itself does not tell. */
record WriteCounts(PostgresSession session, Plan plan) {
  /** Runs the work, and returns what it wrote. */
  Map<String, Written> during(Runnable work) {
    Map<String, Written> before = read();
    work.run();
    Map<String, Written> written = new TreeMap<>();
    read()
        .forEach(
            (target, after) -> {
              Written start = requireNonNull(before.get(target));
              if (!after.equals(start)) {
                written.put(
                    target,
                    new Written(
                        after.inserted() - start.inserted(),
                        after.updated() - start.updated(),
                        after.deleted() - start.deleted()));
              }
            });
    return written;
  }

  private Map<String, Written> read() {
    return session
        .query(
            Sql.of(
                """
                SELECT name, pg_stat_get_xact_tuples_inserted(id), pg_stat_get_xact_tuples_updated(id), pg_stat_get_xact_tuples_deleted(id)
                FROM unnest(ARRAY[${names}]::text[]) AS name, to_regclass(format('%I.%I', ${schema}, name)) AS id
                """,
                Sql.list(plan.star().targets(), target -> Sql.literal(target.name())),
                Sql.literal(plan.layout().schema())),
            row ->
                Map.entry(
                    row.getString(1), new Written(row.getLong(2), row.getLong(3), row.getLong(4))))
        .stream()
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }
}

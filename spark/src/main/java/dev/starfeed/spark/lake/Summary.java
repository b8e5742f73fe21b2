package dev.starfeed.spark.lake;

import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.loader.warehouse.Written;
import dev.starfeed.spark.client.Names;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.apache.spark.sql.Row;

/** Spark does not say what a statement wrote, but the summary of its snapshot does. */
record Summary(Iceberg iceberg, Sql table) {
  private static final String STATEMENT = "starfeed.statement";

  /** Its value goes into the summaries of the session's next writes. */
  static final String SETTING = "spark.sql.iceberg.snapshot-property." + STATEMENT;

  private static final String MERGED = "spark.merge-into.num-target-rows-";

  /** Takes the setting's value during the statement, and the branch that it wrote to. */
  Written of(String verb, String statement, String branch) {
    Sql its =
        Sql.of(
            "summary[${property}] = ${statement}",
            Names.string(STATEMENT),
            Names.string(statement));
    if (verb.equals("DELETE")) {
      // One that drops whole files leaves no such value.
      its =
          Sql.of(
              "coalesce(${its}, operation = 'delete') AND snapshot_id IN (SELECT snapshot_id FROM"
                  + " ${table}.refs WHERE name = ${branch})",
              its,
              table,
              Names.string(branch));
    }
    List<Row> found =
        iceberg
            .spark()
            .rows(Sql.of("SELECT summary FROM ${table}.snapshots WHERE ${its}", table, its));
    Map<String, String> summary = found.isEmpty() ? Map.of() : found.get(0).getJavaMap(0);
    ToLongFunction<String> count = key -> Long.parseLong(summary.getOrDefault(key, "0"));
    return switch (verb) {
      case "INSERT" -> new Written(count.applyAsLong("added-records"), 0, 0);
      case "MERGE" ->
          new Written(
              count.applyAsLong(MERGED + "inserted"),
              count.applyAsLong(MERGED + "updated"),
              count.applyAsLong(MERGED + "deleted"));
      default ->
          new Written(
              0,
              0,
              count.applyAsLong("deleted-records")
                  + count.applyAsLong("added-position-deletes")
                  - count.applyAsLong("removed-position-deletes"));
    };
  }
}

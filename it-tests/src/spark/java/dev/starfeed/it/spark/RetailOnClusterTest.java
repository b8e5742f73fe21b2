package dev.starfeed.it.spark;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import dev.starfeed.it.rig.Database;
import dev.starfeed.it.rig.Project;
import dev.starfeed.it.rig.Retail;
import dev.starfeed.it.rig.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

/** One shop feeds both kinds of warehouse, through the same pipeline file but for its warehouse. */
class RetailOnClusterTest {
  private static final boolean SHORT = Boolean.getBoolean(Lengthy.SHORT);
  private static final String DAYS_IN_USE =
      "SELECT * FROM dim_date WHERE date_key IN (SELECT unnest(ARRAY[order_date_key,"
          + " ship_date_key]) FROM fact_sales)";

  @Test
  void theStarAndItsHistoryEqualThoseOnPostgresThoughAnExecutorDiesInAMerge() throws IOException {
    try (Cluster cluster = new Cluster();
        Project postgres = Retail.seeded(Server.shared(), SHORT ? "0.01" : "0.1");
        SparkProject spark = new SparkProject(Server.shared(), cluster.url())) {
      spark.environment().put("SHOP_URL", postgres.source().url());
      spark.write(
          "starfeed.yaml",
          Files.readString(postgres.folder().resolve("starfeed.yaml"))
              .replace(postgres.warehouseBlock(), spark.warehouseBlock()));
      postgres.run("run", "--once").succeeds();
      spark.run("run", "--once").succeeds();

      trade(postgres, 1);
      cluster
          .killAnExecutorDuringMerge("fact_sales", () -> spark.start("run", "--once"))
          .succeeds();
      assertSameStar(spark.warehouse(), postgres.warehouse());

      if (!SHORT) {
        trade(postgres, 2);
        spark.run("run", "--once").succeeds();
        trade(postgres, 3);
        spark.run("reload").succeeds();
        assertSameStar(spark.warehouse(), postgres.warehouse());
        spark.run("verify").succeeds();
      }
    }
  }

  /** A renamed department and category open versions of products through their joins. */
  private static void trade(Project postgres, int day) {
    postgres
        .source()
        .run(
            """
            CALL retail_churn(%1$d, 0.%2$d);
            UPDATE departments SET name = name || '+' WHERE id = 3;
            UPDATE categories SET name = name || '+' WHERE id = 2;
            CALL retail_churn(%1$d, -0.%2$d)
            """
                .formatted(SHORT ? 400 : 3000, day));
    postgres.run("run", "--once").succeeds();
  }

  private static void assertSameStar(Database spark, Database postgres) {
    for (String query : Iterables.concat(Retail.STAR, List.of(DAYS_IN_USE))) {
      Multiset<String> found = HashMultiset.create(spark.sortedRows(query));
      Multiset<String> wanted = HashMultiset.create(postgres.sortedRows(query));
      assertThat(wanted).as(query).isNotEmpty();
      assertThat(Iterables.limit(Multisets.difference(found, wanted), 5))
          .as("the first rows that only one side has, of %s", query)
          .containsExactlyElementsOf(Iterables.limit(Multisets.difference(wanted, found), 5));
    }
    for (String dimension : List.of("dim_customer", "dim_product")) {
      assertThat(spark.value("SELECT count(*) > 0 FROM " + dimension + " WHERE NOT is_current"))
          .as("%s has a history", dimension)
          .isEqualTo("t");
    }
  }
}

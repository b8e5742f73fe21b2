package dev.starfeed.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.benchmark.StarfeedWorker.Command;
import dev.starfeed.it.spark.Lake;
import java.io.IOException;
import java.util.List;

/** The star of one shop in both kinds of warehouse, after their first loads. */
final class Pair implements AutoCloseable {
  /** Every version and fact, without surrogate keys. {@code micros} is each engine's own. */
  private static final List<String> STAR =
      List.of(
          """
          concat_ws('|', customer_id, name, email, country, segment, CAST(is_deleted AS int),
            CAST(is_current AS int), micros(valid_from), micros(valid_to)) AS line
          FROM dw.dim_customer WHERE NOT is_inferred
          """,
          """
          concat_ws('|', product_id, sku, name, list_price, category, department,
            CAST(is_current AS int), micros(valid_from), micros(valid_to)) AS line
          FROM dw.dim_product WHERE NOT is_inferred
          """,
          """
          concat_ws('|', order_id, line_no, status, micros(ordered_at), quantity, amount, order_date_key,
            ship_date_key, c.customer_id, micros(c.valid_from), p.product_id, micros(p.valid_from)) AS line
          FROM dw.fact_sales JOIN dw.dim_customer c USING (customer_key) JOIN dw.dim_product p USING (product_key)
          """);

  private static final String MICROS = "micros\\(([\\w.]+)\\)";

  final Starfeed postgres;
  final Starfeed spark;
  final Lake lake;

  Pair(Stage stage, String sparkUrl, Shop shop, int batchSize) throws IOException {
    String source = Starfeed.postgres(shop.database, "pgoutput");
    lake = new Lake(sparkUrl);
    postgres = new Starfeed(stage, source, Shop.STAR);
    postgres.into("{url: '%s', batch_size: %d}".formatted(postgres.warehouse().url(), batchSize));
    spark =
        new Starfeed(stage, source, Shop.STAR)
            .into(
                "{type: spark, url: '%s', schema: %s, landing: '%s', batch_size: %d}"
                    .formatted(sparkUrl, lake.schema(), lake.landing(), batchSize));
    System.out.printf(
        "  first loads of %,d rows: %.1f s on PostgreSQL, %.1f s on Spark%n",
        shop.rows(),
        postgres.order(Command.RUN_ONCE).seconds(),
        spark.order(Command.RUN_ONCE).seconds());
  }

  /** Once all pairs are there, each side takes note of what they added to the source's catalog. */
  void settle() {
    postgres.settle();
    spark.loaded();
  }

  /** PostgreSQL's star is checked against the source, and Spark's against PostgreSQL's. */
  void check(Answers answers) {
    answers.check(postgres.warehouse());
    for (String lines : STAR) {
      assertThat(
              lake.value(
                  "SELECT count(*), sum(CAST(conv(left(md5(line), 8), 16, 10) AS bigint)) FROM (SELECT %s)"
                      .formatted(lines.replaceAll(MICROS, "unix_micros($1)"))))
          .as(lines)
          .isEqualTo(
              postgres
                  .warehouse()
                  .value(
                      "SET work_mem = '128MB'; SET jit = off; SELECT count(*), sum(('x' || left(md5(line), 8))::bit(32)::bigint) FROM (SELECT %s) AS star"
                          .formatted(
                              lines.replaceAll(MICROS, "(extract(epoch FROM $1) * 1e6)::bigint"))));
    }
  }

  @Override
  public void close() {
    try (postgres;
        spark) {
      lake.close();
    }
  }
}

package dev.starfeed.it.benchmark;

import com.google.common.io.Resources;
import dev.starfeed.it.rig.Database;
import dev.starfeed.it.rig.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** The retail workload in PostgreSQL, its two pipelines, and what they must come to. */
final class Shop implements AutoCloseable {
  static final List<String> TABLES =
      List.of("departments", "categories", "products", "customers", "orders", "order_lines");
  static final String COPY = Starfeed.copyOf(TABLES);
  static final String STAR = resource("retail.yaml").replaceFirst("(?s).*?\n(?=dimensions:)", "");

  private static final String LIVE = " WHERE is_current AND NOT is_deleted AND NOT is_inferred";

  final Database database;
  private final String startingPrices;

  Shop(Server server, BigDecimal scale) {
    database = server.createDatabase("shop");
    database.run(resource("retail.sql") + "\nCALL retail_seed(" + scale + "); VACUUM ANALYZE");
    startingPrices = database.value("SELECT sum(list_price) FROM products");
  }

  static String churn(int transactions) {
    return "CALL retail_churn(" + transactions + ")";
  }

  static String size(BigDecimal scale, int transactions) {
    return "scale %s, %,d transactions".formatted(scale, transactions);
  }

  long rows() {
    return TABLES.stream()
        .mapToLong(table -> Long.parseLong(database.value("SELECT count(*) FROM " + table)))
        .sum();
  }

  Answers copy() {
    return Answers.copyOf(database, TABLES);
  }

  /** The members, the facts with what their references lead to, and the history of prices. */
  Answers star() {
    return new Answers()
        .sameRows(
            "SELECT customer_id, name, email, country, segment FROM dim_customer" + LIVE,
            database,
            "SELECT id, name, email, country, segment FROM customers")
        .sameRows(
            "SELECT product_id, sku, name, list_price, category, department FROM dim_product"
                + LIVE,
            database,
            """
            SELECT p.id, sku, p.name, list_price, c.name AS category, d.name AS department
            FROM products p JOIN categories c ON c.id = category_id JOIN departments d ON d.id = department_id
            """)
        .sameRows(
            """
            SELECT order_id, line_no, c.customer_id, p.product_id, status, ordered_at, quantity, amount,
              o.date AS ordered, s.date AS shipped
            FROM fact_sales f
            JOIN dim_customer c USING (customer_key) JOIN dim_product p USING (product_key)
            JOIN dim_date o ON o.date_key = order_date_key JOIN dim_date s ON s.date_key = ship_date_key
            WHERE c.customer_id = f.customer_id AND ordered_at >= c.valid_from AND ordered_at < c.valid_to
              AND p.product_id = f.product_id AND ordered_at >= p.valid_from AND ordered_at < p.valid_to
            """,
            database,
            """
            SELECT order_id, line_no, customer_id, product_id, status, ordered_at, quantity,
              quantity * unit_price * (1 - discount), ordered_at::date AS ordered, shipped_on
            FROM order_lines JOIN orders ON id = order_id
            """)
        // A price only ever rises by one, so their sum tells how many there have been.
        .value(
            "SELECT count(DISTINCT (product_id, list_price)) - count(DISTINCT product_id)"
                + " FROM dim_product WHERE NOT is_inferred",
            database.value(
                "SELECT (sum(list_price) - %s)::int FROM products".formatted(startingPrices)));
  }

  private static String resource(String name) {
    try {
      return Resources.toString(
          Resources.getResource("dev/starfeed/loader/demo/" + name), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    database.close();
  }
}

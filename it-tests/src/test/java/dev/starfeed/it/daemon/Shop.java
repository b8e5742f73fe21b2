package dev.starfeed.it.daemon;

import dev.starfeed.it.rig.Database;
import dev.starfeed.it.rig.Project;
import dev.starfeed.it.rig.Running;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** The small star that these tests keep up. An order of no items is a reject. */
final class Shop {
  static final String TOKEN = "open-sesame-4711";

  static final String TABLES =
      """
      CREATE TABLE customers (id int PRIMARY KEY, name text);
      CREATE TABLE orders (id text PRIMARY KEY, customer_id int, total int, items int);
      INSERT INTO customers VALUES (1, 'Ada'), (2, 'Bo');
      INSERT INTO orders VALUES ('a', 1, 10, 1), ('b', 2, 20, 2)
      """;

  static final String STAR =
      """
      dimensions:
        dim_customer:
          select: SELECT id AS customer_id, name FROM customers
          key: [customer_id]
          history: [name]
      facts:
        fact_orders:
          select: SELECT id AS order_id, customer_id, total / items AS price, date '2030-01-01' AS day FROM orders
          key: [order_id]
          at: day
          references:
            customer_key: {dimension: dim_customer, by: [customer_id]}
      """;

  private Shop() {}

  static Project in(Project project) {
    project.source().run(TABLES);
    project.pipeline(STAR);
    project.environment().put("STARFEED_TOKEN", TOKEN);
    return project;
  }

  static Client following(Running daemon) {
    Client client = new Client(daemon);
    client.await("/state", "following");
    return client;
  }

  static void order(Project project, String id) {
    project.source().run("INSERT INTO orders VALUES ('" + id + "', 1, 5, 1)");
  }

  static void awaitOrder(Project project, String id) {
    project
        .warehouse()
        .await("SELECT count(*) FROM fact_orders WHERE order_id = '" + id + "'", "1");
  }

  static void assertLoads(Project project, String id) {
    order(project, id);
    awaitOrder(project, id);
  }

  /** Holds up every write to the fact, and so any load, until the connection is closed. */
  static Connection blockWrites(Project project) throws SQLException {
    Connection blocker = project.warehouse().connect();
    try (Statement statement = blocker.createStatement()) {
      statement.execute("BEGIN; LOCK fact_orders IN SHARE MODE");
    }
    return blocker;
  }

  static void awaitBlocked(Database database) {
    database.await(
        "SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND"
            + " wait_event_type = 'Lock'",
        "t");
  }
}

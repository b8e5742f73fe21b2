package dev.starfeed.it.benchmark;

import static com.google.common.base.Verify.verify;

import dev.starfeed.it.rig.Database;
import dev.starfeed.it.rig.Script;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * PostgreSQL's own logical replication, in binary, and with its default of asynchronous commits.
 */
final class Replication implements Contestant {
  private static final String END = "CREATE TABLE IF NOT EXISTS backlog_end ()";

  private final Stage stage;
  private final Database source;
  private final Database warehouse;

  Replication(Stage stage, Database source, List<String> tables) throws IOException {
    this.stage = stage;
    this.source = source;
    warehouse = stage.warehouses.createDatabase("subscriber");
    source.run(END);
    Psql.dump(source, warehouse);
    source.run(
        "CREATE PUBLICATION %s FOR TABLE backlog_end, %s"
            .formatted(warehouse.name(), String.join(", ", tables)));
    warehouse.run(
        """
        CREATE SUBSCRIPTION %s CONNECTION '%s' PUBLICATION %1$s
        WITH (copy_data = false, enabled = false, binary = true)
        """
            .formatted(warehouse.name(), source.url()));
  }

  /** Commits the row by which a subscriber is known to have the whole backlog. */
  static void markEnd(Database source) {
    source.run(END + "; INSERT INTO backlog_end DEFAULT VALUES");
  }

  @Override
  public Database warehouse() {
    return warehouse;
  }

  /** Timed from the moment at which the subscriber has taken the slot. */
  @Override
  public Sample drain(long changes) throws SQLException, InterruptedException {
    try (Connection publisher = source.connect();
        Connection subscriber = warehouse.connect()) {
      String started =
          "SELECT 1 FROM pg_replication_slots WHERE active AND slot_name = '%s'"
              .formatted(warehouse.name());
      String ended = "SELECT 1 FROM backlog_end";
      // A session's first query is slow, and would see its moment late.
      verify(Script.run(publisher, started).isEmpty() && Script.run(subscriber, ended).isEmpty());
      Script.run(subscriber, "ALTER SUBSCRIPTION " + warehouse.name() + " ENABLE");
      long start = await(publisher, started);
      return Sample.of((await(subscriber, ended) - start) / 1e9, changes);
    }
  }

  private long await(Connection connection, String query)
      throws SQLException, InterruptedException {
    long deadline = System.nanoTime() + stage.patience.toNanos();
    while (Script.run(connection, query).isEmpty()) {
      verify(System.nanoTime() < deadline, "No row came of %s", query);
      Thread.sleep(5);
    }
    return System.nanoTime();
  }

  @Override
  public void close() {
    warehouse.run("DROP SUBSCRIPTION " + warehouse.name());
    warehouse.close();
  }
}

package dev.starfeed.staging.postgres.debezium;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.starfeed.staging.postgres.log.LogListener;
import dev.starfeed.staging.postgres.log.LogReader;
import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import org.slf4j.LoggerFactory;

/**
 * Runs Debezium's engine and PostgreSQL connector, which open the slot and decode it. Changes are
 * taken from the decoder, before the connector would make Kafka Connect records of them: those
 * cannot hold every value exactly, take keys from today's catalog, and cost most of its time.
 */
public final class DebeziumReader implements LogReader {
  private final String database;

  public DebeziumReader(String database) {
    this.database = database;
  }

  /**
   * Whether Debezium takes a table with these columns. It refuses some that differ only by case.
   */
  public static boolean accepts(List<String> columns) {
    return columns.stream().map(name -> name.toLowerCase(Locale.getDefault())).distinct().count()
        == columns.size();
  }

  /** Whether a reading failed on a table that Debezium does not accept. */
  public static boolean refusedNames(Throwable failure) {
    return Throwables.getCausalChain(failure).stream()
        .anyMatch(cause -> String.valueOf(cause.getMessage()).contains("differ only by case"));
  }

  @Override
  public void read(String slot, long afterLsn, LogListener listener, Follower follower)
      throws SQLException, InterruptedException {
    try (Reading reading = new Reading(afterLsn, listener, follower)) {
      CountDownLatch started = new CountDownLatch(1);
      DebeziumEngine<?> engine =
          DebeziumEngine.create(Connect.class)
              .using(settings(slot, reading))
              .notifying((records, committer) -> committer.markBatchFinished())
              .using(
                  new DebeziumEngine.ConnectorCallback() {
                    @Override
                    public void pollingStarted() {
                      started.countDown();
                    }
                  })
              .using(
                  (success, message, failure) -> {
                    reading.end(failure);
                    started.countDown();
                  })
              .build();
      Thread thread = new Thread(engine, "starfeed-debezium");
      thread.setDaemon(true);
      thread.start();
      try {
        reading.awaitEnd();
      } finally {
        reading.end(null);
        // The engine refuses to close while it starts.
        Uninterruptibles.awaitUninterruptibly(started);
        close(engine);
      }
    }
  }

  private static void close(DebeziumEngine<?> engine) {
    try {
      engine.close();
    } catch (IOException | IllegalStateException e) {
      LoggerFactory.getLogger(DebeziumReader.class).debug("Debezium had already stopped", e);
    }
  }

  private Properties settings(String slot, Reading reading) {
    Properties settings = new Properties();
    settings.put("name", reading.id());
    settings.put("topic.prefix", reading.id());
    settings.put("connector.class", TextConnector.class.getName());
    settings.put("plugin.name", "pgoutput");
    settings.put("slot.name", slot);
    settings.put("publication.name", slot);
    settings.put("publication.autocreate.mode", "disabled");
    settings.put("skipped.operations", "none");

    // Its sessions are opened by the source, so that they are pinned and it never has the password.
    settings.put("database.connection.factory.class", SourceConnections.class.getName());
    settings.put("database." + Reading.SETTING, reading.id());
    settings.put("database.hostname", "source");
    settings.put("database.user", "source");
    settings.put("database.dbname", database);

    // The warehouse holds the position, and the source takes the snapshots.
    settings.put("offset.storage", "memory");
    settings.put("snapshot.mode", "configuration_based");
    settings.put("snapshot.mode.configuration.based.start.stream", "true");

    // It needs no table's definition, since values stay text.
    settings.put("table.include.list", "(?!)");
    settings.put("column.include.list", "(?!)");

    // A restart of its own would deliver rows twice.
    settings.put("errors.max.retries", "0");
    settings.put("slot.max.retries", "0");
    settings.put("poll.interval.ms", "100");
    return settings;
  }
}

package dev.starfeed.it.benchmark;

import dev.starfeed.it.rig.Database;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Debezium's JDBC sink, which runs in the stage's sink process, and the settings of its feed. */
final class Sink implements Contestant {
  /** What {@code SinkWorker} in the peers' module reads. */
  record Order(Map<String, String> feed, Map<String, String> sink, long records) {}

  private final Stage stage;
  private final Database warehouse;
  private final Map<String, String> feed = new HashMap<>();

  private Sink(Stage stage) {
    this.stage = stage;
    warehouse = stage.warehouses.createDatabase("sink");
  }

  /** With the source's present rows in its tables, and Debezium's slot at the present position. */
  static Sink following(Stage stage, Database source) throws IOException {
    Sink sink = new Sink(stage);
    Psql.dump(source, sink.warehouse);
    sink.readPostgres(source, "no_data");
    source.run(
        "SELECT pg_create_logical_replication_slot('%s', 'pgoutput')"
            .formatted(sink.warehouse.name()));
    return sink;
  }

  /** With empty tables, which Debezium's snapshot is to fill. */
  static Sink snapshotting(Stage stage, Database source) throws IOException {
    Sink sink = new Sink(stage);
    Psql.dump(source, sink.warehouse, "--schema-only");
    sink.readPostgres(source, "initial_only");
    return sink;
  }

  private void readPostgres(Database source, String snapshotMode) {
    source.run(
        "CREATE PUBLICATION %s FOR TABLE %s"
            .formatted(warehouse.name(), String.join(", ", Shop.TABLES)));
    connect(source.url());
    feed.put("connector.class", "io.debezium.connector.postgresql.PostgresConnector");
    feed.put("database.dbname", source.name());
    feed.put("table.include.list", "public\\.(" + String.join("|", Shop.TABLES) + ")");
    feed.put("plugin.name", "pgoutput");
    feed.put("slot.name", warehouse.name());
    feed.put("publication.name", warehouse.name());
    feed.put("publication.autocreate.mode", "disabled");
    feed.put("snapshot.mode", snapshotMode);
  }

  private void connect(String url) {
    URI server = URI.create(url);
    feed.put("database.hostname", server.getHost());
    feed.put("database.port", Integer.toString(server.getPort()));
    feed.put("database.user", credentials(server).get(0));
    feed.put("database.password", credentials(server).get(1));
  }

  @Override
  public Database warehouse() {
    return warehouse;
  }

  @Override
  public Sample drain(long changes) {
    URI server = URI.create(warehouse.url());
    Map<String, String> connection =
        Map.of(
            "connection.url",
            "jdbc:postgresql://%s:%d%s?reWriteBatchedInserts=true"
                .formatted(server.getHost(), server.getPort(), server.getPath()),
            "connection.username",
            credentials(server).get(0),
            "connection.password",
            credentials(server).get(1));
    return stage.sink.ask(new Order(feed, connection, changes));
  }

  private static List<String> credentials(URI server) {
    return List.of(server.getUserInfo().split(":", 2));
  }
}

package dev.starfeed.it.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.ddl.source.Capture;
import dev.starfeed.ddl.source.TableName;
import dev.starfeed.it.rig.Database;
import dev.starfeed.it.rig.Server;
import dev.starfeed.staging.change.Chunk;
import dev.starfeed.staging.change.Position;
import dev.starfeed.staging.postgres.PostgresSource;
import dev.starfeed.staging.postgres.PostgresSource.Reader;
import dev.starfeed.staging.postgres.PostgresUrl;
import dev.starfeed.staging.source.ChangeStream;
import dev.starfeed.staging.source.Snapshot;
import dev.starfeed.staging.source.Source;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A database, its source and one subscription, driven as the loader would drive them. */
final class Feed implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofSeconds(60);

  final Database database;
  final Source source;
  final String subscription;
  List<Capture> captures = List.of();
  Position position;
  long transaction;

  Feed(Server server, Reader reader) {
    database = server.createDatabase("source");
    source = open(database.url(), reader);
    subscription = "starfeed_" + database.name();
  }

  static Source open(String url, Reader reader) {
    return new PostgresSource("shop", "source shop", PostgresUrl.parse(url, "source shop"), reader);
  }

  /** All columns of tables in the schema {@code public}. */
  List<Capture> describe(String... tables) {
    return source
        .describe(Stream.of(tables).map(name -> new TableName("shop", "public", name)).toList())
        .stream()
        .map(table -> new Capture(table, table.columns(), true))
        .toList();
  }

  /** Publishes the tables and subscribes, leaving the snapshot open. */
  Snapshot subscribe(String... tables) {
    source.publish(subscription, describe(tables).stream().map(Capture::table).toList());
    captures = describe(tables);
    Snapshot snapshot = source.subscribe(subscription);
    position = snapshot.position();
    return snapshot;
  }

  /** Subscribes, and returns the first copy's rows. */
  List<String> start(String... tables) {
    try (Snapshot snapshot = subscribe(tables)) {
      return copy(snapshot);
    }
  }

  List<String> copy(Snapshot snapshot) {
    return snapshot.slices(captures).parallelStream().flatMap(Feed::rows).toList();
  }

  ChangeStream changes(Position through) {
    return source.changes(subscription, captures, position, through, transaction);
  }

  /** Reads and acknowledges all that has committed. */
  List<Chunk> chunks() {
    return chunks(source.barrier());
  }

  List<Chunk> chunks(Position through) {
    List<Chunk> chunks = new ArrayList<>();
    drain(through, chunks::add);
    return chunks;
  }

  void drain(Position through, Consumer<Chunk> consumer) {
    try (ChangeStream stream = changes(through)) {
      Chunk chunk;
      do {
        chunk = next(stream);
        consumer.accept(chunk);
      } while (!chunk.last());
      assertThat(chunk.whole()).isTrue();
      assertThat(chunk.lastCommit().position().text()).startsWith(through.text());
      position = through;
      transaction = chunk.lastCommit().transaction();
      stream.acknowledge(through);
    }
  }

  /** The changes that have committed, without their two numbers. */
  List<String> changed() {
    return rows(chunks()).stream().map(row -> row.split("\\|", 3)[2]).toList();
  }

  Set<String> stale() {
    return source.stale(subscription, captures).stream().map(TableName::name).collect(toSet());
  }

  String slot(String expression) {
    return database.value(
        "SELECT " + expression + " FROM pg_replication_slots WHERE database = current_database()");
  }

  static Chunk next(ChangeStream stream) {
    try {
      return requireNonNull(stream.poll(PATIENCE), "no chunk came");
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  /** The chunks' rows in the order of their sequence numbers, with bars for tabs. */
  static List<String> rows(List<Chunk> chunks) {
    return chunks.stream()
        .flatMap(chunk -> chunk.tables().stream())
        .flatMap(table -> lines(table.data()))
        .sorted(Comparator.comparingLong(row -> Long.parseLong(row.split("\\|", 3)[1])))
        .toList();
  }

  static Stream<String> lines(byte[] data) {
    return new String(data, StandardCharsets.UTF_8).replace('\t', '|').lines();
  }

  private static Stream<String> rows(Snapshot.Slice slice) {
    try {
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      long count = slice.copyTo(out);
      List<String> rows = lines(out.toByteArray()).toList();
      assertThat((long) rows.size()).isEqualTo(count);
      return rows.stream();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    source.close();
    database.close();
  }
}

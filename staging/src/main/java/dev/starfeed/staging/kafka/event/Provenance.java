package dev.starfeed.staging.kafka.event;

import static java.util.Objects.requireNonNullElse;

import com.google.common.primitives.Longs;
import java.time.Instant;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Where and when in the source database an event happened.
 *
 * @param major with {@code minor}, its place in the log, which rises in the order of commits; 0 if
 *     it tells none
 * @param afterCommit PostgreSQL's position of the commit before its own, or 0
 * @param committed in microseconds, or 0
 * @param processed when the connector saw it, in microseconds, or 0
 * @param snapshot Debezium's word for its part in a snapshot, {@code false} if it has none
 * @param group equal for the events of one transaction, if they tell theirs
 * @param transaction the id under which the transaction topic has its transaction
 * @param ordinal its number among its table's events in that transaction
 */
public record Provenance(
    long major,
    long minor,
    long afterCommit,
    boolean binlog,
    long server,
    long committed,
    long processed,
    String snapshot,
    @Nullable Object group,
    @Nullable String transaction,
    long ordinal,
    @Nullable Object schema,
    @Nullable Object table) {
  private static final long MAX_MILLIS = Instant.parse("9999-01-01T00:00:00Z").toEpochMilli();

  static Provenance of(
      Function<String, @Nullable Object> source,
      Function<String, @Nullable Object> transaction,
      @Nullable Object processedMillis) {
    long lsn = number(source.apply("lsn"));
    long afterCommit = lsn > 0 && source.apply("sequence") instanceof String pair ? first(pair) : 0;
    long file = lsn == 0 && source.apply("file") instanceof String name ? fileNumber(name) : 0;
    long micros = number(source.apply("ts_us"));
    Object group = source.apply(file > 0 ? "gtid" : "txId");
    String id = transaction.apply("id") instanceof String text ? text : null;
    Object schema = source.apply("schema");
    return new Provenance(
        file > 0 ? file : afterCommit > 0 ? afterCommit : lsn,
        file > 0 ? number(source.apply("pos")) : lsn,
        afterCommit,
        file > 0,
        number(source.apply("server_id")),
        micros > 0 && micros / 1000 < MAX_MILLIS ? micros : micros(source.apply("ts_ms")),
        micros(processedMillis),
        String.valueOf(requireNonNullElse(source.apply("snapshot"), "false")),
        group != null ? group : id,
        id,
        number(transaction.apply("data_collection_order")),
        schema != null ? schema : source.apply("db"),
        source.apply("table"));
  }

  public boolean placed() {
    return major > 0;
  }

  /** Its table, as the transaction topic calls it. */
  public String collection() {
    return schema + "." + table;
  }

  /** Of a sequence such as {@code ["24023119","24023128"]}. */
  private static long first(String sequence) {
    int end = sequence.startsWith("[\"") ? sequence.indexOf('"', 2) : -1;
    return end < 0 ? 0 : number(sequence.substring(2, end));
  }

  static long fileNumber(String binlog) {
    return number(binlog.substring(binlog.lastIndexOf('.') + 1));
  }

  static long micros(@Nullable Object millis) {
    long number = number(millis);
    return number < MAX_MILLIS ? number * 1000 : 0;
  }

  /** A positive number, or else 0. */
  static long number(@Nullable Object value) {
    Object parsed = value instanceof String text ? Longs.tryParse(text) : value;
    return parsed instanceof Long || parsed instanceof Integer
        ? Math.max(0, ((Number) parsed).longValue())
        : 0;
  }
}

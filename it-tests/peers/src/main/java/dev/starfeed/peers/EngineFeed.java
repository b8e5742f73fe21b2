package dev.starfeed.peers;

import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.spi.OffsetCommitPolicy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.source.SourceRecord;

/** Debezium Embedded, whose records go to the sink as objects while it reads on. */
final class EngineFeed {
  private final TunedSink sink;
  private long remaining;
  private long start;
  private long end;

  private EngineFeed(TunedSink sink, long records) {
    this.sink = sink;
    this.remaining = records;
  }

  /** The nanoseconds from the first records' arrival until the last are committed. */
  static long drain(SinkWorker.Order order) throws Exception {
    try (TunedSink sink = new TunedSink(order.sink())) {
      EngineFeed feed = new EngineFeed(sink, order.records());
      runUntil(order.feed(), feed::writeUpToEnd);
      return feed.end - feed.start;
    }
  }

  /** Lets a binlog connector read the schema, and store the offset that a heartbeat brings. */
  static void storePosition(Map<String, String> settings) throws Exception {
    Map<String, String> beating = new HashMap<>(settings);
    beating.put("heartbeat.interval.ms", "50");
    runUntil(
        beating,
        records -> records.stream().anyMatch(beat -> !beat.sourceOffset().containsKey("snapshot")));
  }

  private boolean writeUpToEnd(List<SourceRecord> records) {
    if (start == 0) {
      start = System.nanoTime();
    }
    sink.write(records.stream().map(EngineFeed::forSink).toList());
    end = System.nanoTime();
    remaining -= records.size();
    return remaining <= 0;
  }

  private static SinkRecord forSink(SourceRecord record) {
    return new SinkRecord(
        TunedSink.table(record.topic()),
        0,
        record.keySchema(),
        record.key(),
        record.valueSchema(),
        record.value(),
        0);
  }

  private static void runUntil(Map<String, String> settings, Predicate<List<SourceRecord>> isLast)
      throws Exception {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    try (DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> engine =
        DebeziumEngine.create(Connect.class)
            .using(tuned(settings))
            .using(OffsetCommitPolicy.always())
            .using(
                (success, message, failure) ->
                    done.completeExceptionally(new IllegalStateException(message, failure)))
            .notifying(
                (events, committer) -> {
                  if (events.isEmpty() || done.isDone()) {
                    return;
                  }
                  boolean last = isLast.test(events.stream().map(ChangeEvent::value).toList());
                  committer.markProcessed(events.get(events.size() - 1));
                  committer.markBatchFinished();
                  if (last) {
                    done.complete(true);
                  }
                })
            .build()) {
      new Thread(engine).start();
      done.get();
    }
  }

  private static Properties tuned(Map<String, String> settings) {
    Properties all = new Properties();
    all.put("name", "feed");
    all.put("topic.prefix", "shop");
    all.put("offset.storage", "org.apache.kafka.connect.storage.FileOffsetBackingStore");
    all.put("max.batch.size", TunedSink.BATCH);
    all.put("max.queue.size", "32768");
    all.put("poll.interval.ms", "5");
    all.put("snapshot.max.threads", Integer.toString(Runtime.getRuntime().availableProcessors()));
    all.put("tombstones.on.delete", "false");
    all.put("extended.headers.enabled", "false");
    all.put("errors.max.retries", "0");
    all.putAll(settings);
    return all;
  }
}

package dev.starfeed.it.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import com.google.common.util.concurrent.Futures;
import dev.starfeed.it.rig.Broker;
import java.time.Instant;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A topic to which a test writes messages of its own. */
final class Topic {
  /** The commit time of the event at position 0. Each position is a second later. */
  static final Instant START = Instant.parse("2024-05-01T00:00:00Z");

  private static final Supplier<KafkaProducer<byte[], byte[]>> PRODUCER =
      Suppliers.memoize(
          () -> Broker.shared().producer(Map.of("linger.ms", "0", "metadata.max.age.ms", "100")));

  final String name;

  Topic(int partitions) {
    this(Broker.newPrefix() + ".public.item", partitions);
  }

  Topic(String name, int partitions) {
    this.name = name;
    Broker.shared().createTopic(name, partitions);
  }

  /** A source with this topic as its table {@code item}. Settings begin with a comma. */
  String source(String ofSource, String ofTable) {
    return source(name, ofSource, ofTable);
  }

  static String source(String name, String ofSource, String ofTable) {
    return "sources:\n  events: {type: kafka, servers: '%s', tables: {item: {topic: %s%s}}%s}\n"
        .formatted(Broker.shared().servers(), name, ofTable, ofSource);
  }

  String source() {
    return source("", "");
  }

  /**
   * An event of the PostgreSQL connector, without a schema. Single quotes stand for double ones.
   */
  static String event(String operation, int position, String row) {
    return "{'before':%s,'after':%s,'source':{'connector':'postgresql','ts_ms':%d,'schema':'public','table':'item','txId':%d,'lsn':%d},'op':'%s'}"
        .formatted(
            operation.equals("d") ? row : null,
            operation.equals("d") ? null : row,
            START.plusSeconds(position).toEpochMilli(),
            position,
            position,
            operation);
  }

  /** A change of a row with an id and a name. A delete is followed by its tombstone. */
  Topic change(int partition, String operation, int position, int id, String name) {
    String key = "{'id':" + id + "}";
    send(partition, key, event(operation, position, "{'id':%d,'name':'%s'}".formatted(id, name)));
    return operation.equals("d") ? send(partition, key, null) : this;
  }

  Topic change(String operation, int position, int id, String name) {
    return change(0, operation, position, id, name);
  }

  Topic send(int partition, @Nullable String key, @Nullable String value) {
    return sendBytes(partition, bytes(key), bytes(value));
  }

  Topic sendBytes(int partition, byte @Nullable [] key, byte @Nullable [] value) {
    Futures.getUnchecked(PRODUCER.get().send(new ProducerRecord<>(name, partition, key, value)));
    return this;
  }

  static byte @Nullable [] bytes(@Nullable String json) {
    return json == null ? null : json.replace('\'', '"').getBytes(UTF_8);
  }

  void expire(int partition, long before) {
    Futures.getUnchecked(
        Broker.shared()
            .admin()
            .deleteRecords(
                Map.of(new TopicPartition(name, partition), RecordsToDelete.beforeOffset(before)))
            .all());
  }
}

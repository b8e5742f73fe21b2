package dev.starfeed.peers;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.sink.SinkRecord;

/** Polls a topic of one partition, converts and writes, as a task in Kafka Connect does. */
final class TopicFeed implements AutoCloseable {
  private final JsonConverter keys = new JsonConverter();
  private final JsonConverter values = new JsonConverter();
  private final TopicPartition partition;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final TunedSink sink;
  private final long end;

  private TopicFeed(SinkWorker.Order order, String topic, long from)
      throws ReflectiveOperationException {
    keys.configure(Map.of(), true);
    values.configure(Map.of(), false);
    Map<String, Object> settings = new HashMap<>(order.feed());
    settings.put("max.poll.records", TunedSink.BATCH);
    // Room for a whole batch of events that carry their schemas.
    settings.put("max.partition.fetch.bytes", 32 << 20);
    settings.put("receive.buffer.bytes", -1);
    consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    partition = new TopicPartition(topic, 0);
    consumer.assign(List.of(partition));
    consumer.seek(partition, from);
    end = requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
    sink = new TunedSink(order.sink());
  }

  /** The nanoseconds that a task for each topic, all started and connected, take together. */
  static long drain(SinkWorker.Order order) throws ReflectiveOperationException {
    List<TopicFeed> feeds = new ArrayList<>();
    for (Map.Entry<String, Long> topic : order.topics().entrySet()) {
      feeds.add(new TopicFeed(order, topic.getKey(), topic.getValue()));
    }
    long start = System.nanoTime();
    feeds.stream()
        .map(
            feed ->
                CompletableFuture.runAsync(feed::writeUpToEnd, task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
    long took = System.nanoTime() - start;
    feeds.forEach(TopicFeed::close);
    return took;
  }

  private void writeUpToEnd() {
    while (consumer.position(partition) < end) {
      sink.write(
          consumer.poll(Duration.ofSeconds(1)).records(partition).stream()
              .map(this::convert)
              .toList());
    }
  }

  private SinkRecord convert(ConsumerRecord<byte[], byte[]> message) {
    SchemaAndValue key = keys.toConnectData(message.topic(), message.key());
    SchemaAndValue value = values.toConnectData(message.topic(), message.value());
    return new SinkRecord(
        TunedSink.table(message.topic()),
        0,
        key.schema(),
        key.value(),
        value.schema(),
        value.value(),
        message.offset());
  }

  @Override
  public void close() {
    consumer.close();
    sink.close();
  }
}

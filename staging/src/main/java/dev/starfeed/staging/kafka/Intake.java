package dev.starfeed.staging.kafka;

import com.google.common.collect.Lists;
import dev.starfeed.staging.kafka.wire.Registry;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Fetches records for the partitions that have none waiting, so that the heap holds few of each.
 */
final class Intake implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMillis(50);

  /** The consumer waits for a broker for ever, so the brokers are asked how they are this often. */
  private static final Duration LOOK_AROUND = Duration.ofSeconds(5);

  private final Cluster cluster;
  private final Registry registry;
  private final String where;
  private final List<Track> tracks;
  private final boolean finite;
  private final List<Inlet> inlets = new ArrayList<>();
  private @Nullable KafkaConsumer<byte[], ByteBuffer> consumer;
  private int assigned;
  private Extents extents;
  private Instant lookedAt = Instant.now();

  /** A finite one ends where the extents do. */
  Intake(
      Cluster cluster,
      Registry registry,
      String where,
      List<Track> tracks,
      Extents extents,
      boolean finite) {
    this.cluster = cluster;
    this.registry = registry;
    this.where = where;
    this.tracks = tracks;
    this.extents = extents;
    this.finite = finite;
    extend(true);
  }

  private void extend(boolean first) {
    for (Track track : tracks) {
      for (Inlet added : track.extend(extents, registry, where, first)) {
        added.level = finite && added.fetched >= added.end;
        inlets.add(added);
      }
    }
  }

  Extents extents() {
    return extents;
  }

  Instant lookedAt() {
    return lookedAt;
  }

  /** Whether each partition has a record waiting or none to give, so that they can be compared. */
  boolean ready() {
    for (Inlet inlet : inlets) {
      if (!inlet.level && inlet.queue.isEmpty()) {
        return false;
      }
    }
    return true;
  }

  void skipGaps() {
    inlets.forEach(Inlet::skipGaps);
  }

  /** Waits a moment at most. */
  void fill() throws InterruptedException {
    cluster.checkRunning();
    if (lookedAt.plus(LOOK_AROUND).isBefore(Instant.now())) {
      lookAround();
    }
    if (inlets.isEmpty()) {
      Thread.sleep(PATIENCE.toMillis());
      return;
    }
    try {
      fetch(assigned());
    } catch (OffsetOutOfRangeException e) {
      Map.Entry<TopicPartition, Long> first =
          e.offsetOutOfRangePartitions().entrySet().iterator().next();
      throw Retention.outOfRange(first.getKey(), first.getValue(), where).exception(e);
    } catch (KafkaException e) {
      throw cluster.explain(e);
    }
  }

  private void lookAround() {
    lookedAt = Instant.now();
    Extents now = cluster.extents(Lists.transform(tracks, track -> track.topic));
    if (!finite) {
      extents = now;
      extend(false);
      return;
    }
    for (Track track : tracks) {
      if (!track.inlets.isEmpty() && !now.of(track.topic).id().equals(track.topicId())) {
        track.extend(now, registry, where, false);
      }
    }
  }

  private KafkaConsumer<byte[], ByteBuffer> assigned() {
    KafkaConsumer<byte[], ByteBuffer> open =
        consumer != null ? consumer : cluster.consumer(inlets.size());
    consumer = open;
    if (assigned < inlets.size()) {
      open.assign(Lists.transform(inlets, inlet -> inlet.partition));
      inlets
          .subList(assigned, inlets.size())
          .forEach(inlet -> open.seek(inlet.partition, inlet.fetched));
      assigned = inlets.size();
    }
    return open;
  }

  private void fetch(KafkaConsumer<byte[], ByteBuffer> from) {
    List<Inlet> hungry =
        inlets.stream().filter(inlet -> inlet.queue.isEmpty() && !(finite && inlet.level)).toList();
    from.pause(from.assignment());
    from.resume(Lists.transform(hungry, inlet -> inlet.partition));
    ConsumerRecords<byte[], ByteBuffer> records = from.poll(PATIENCE);
    for (Inlet inlet : hungry) {
      long limit = finite ? inlet.end : Long.MAX_VALUE;
      for (ConsumerRecord<byte[], ByteBuffer> record : records.records(inlet.partition)) {
        if (record.offset() < limit) {
          inlet.queue.add(record);
        }
      }
      inlet.fetched = Math.min(limit, from.position(inlet.partition));
      inlet.level =
          inlet.fetched >= inlet.end && (finite || from.currentLag(inlet.partition).orElse(0) <= 0);
    }
  }

  @Override
  public void close() {
    if (consumer != null) {
      boolean interrupted = Thread.interrupted();
      consumer.close(CloseOptions.timeout(Duration.ZERO));
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}

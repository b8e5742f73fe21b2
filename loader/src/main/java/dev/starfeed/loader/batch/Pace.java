package dev.starfeed.loader.batch;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import dev.starfeed.loader.config.WarehouseConfig;
import java.time.Duration;

/**
 * How large batches grow in a backlog, and how often a quiet source is moved on.
 *
 * @param gathering after which a batch ends at the next commit
 * @param waiting after which it takes only what has been read, and the next is read during its
 *     merge
 * @param pause for how long the source may have nothing, before the batch ends
 * @param heartbeat moves the position of a quiet source, so that it can free its log
 */
public record Pace(
    long changes, Duration gathering, Duration waiting, Duration pause, Duration heartbeat) {
  /** On Spark even a small batch takes seconds, and a heartbeat is a commit to Iceberg. */
  public static Pace of(WarehouseConfig warehouse) {
    return warehouse.lake() == null
        ? new Pace(warehouse.batchSize(), ofSeconds(3), ofMillis(600), ofMillis(100), ofSeconds(5))
        : new Pace(
            warehouse.batchSize(), ofSeconds(120), ofSeconds(120), ofSeconds(1), ofSeconds(30));
  }
}

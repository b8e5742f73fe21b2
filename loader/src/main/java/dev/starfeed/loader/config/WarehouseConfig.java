package dev.starfeed.loader.config;

import dev.starfeed.ddl.model.Engine;
import dev.starfeed.staging.s3.S3;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where the star is kept.
 *
 * @param url null for the embedded warehouse
 * @param schema on Spark, the namespace without its catalog
 * @param batchSize how many changes end a batch
 * @param lake null unless it is on Spark
 */
public record WarehouseConfig(
    String where, @Nullable String url, String schema, long batchSize, @Nullable Lake lake) {
  /**
   * What only a warehouse on Spark has.
   *
   * @param landing an absolute folder, or an {@code s3://} address
   * @param asText source columns to keep as text, each as {@code table.column}
   */
  public record Lake(
      String catalog,
      String landing,
      S3.Settings s3,
      Schedule maintenance,
      Duration snapshotsKept,
      List<String> asText) {}

  public Engine engine() {
    return lake == null ? Engine.POSTGRES : Engine.SPARK;
  }

  /** Leaves out the URL, which may hold a password. */
  @Override
  public String toString() {
    return where;
  }
}

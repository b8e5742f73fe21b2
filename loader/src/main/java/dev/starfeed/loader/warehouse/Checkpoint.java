package dev.starfeed.loader.warehouse;

import dev.starfeed.staging.change.Position;
import java.time.Instant;

/**
 * How far the warehouse has loaded one source.
 *
 * @param subscription what the source keeps for this warehouse; empty under {@code mode: full}
 * @param transaction the number of the last transaction that changed a captured table
 * @param sourceTime the source's clock at the position
 */
public record Checkpoint(
    String source, String subscription, Position position, long transaction, Instant sourceTime) {
  public boolean subscribed() {
    return !subscription.isEmpty();
  }
}

package dev.starfeed.staging.kafka;

import dev.starfeed.staging.kafka.event.TransactionEnd;
import dev.starfeed.staging.kafka.event.TransactionId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The transactions that have been applied, as far as is needed to know one that is sent again.
 *
 * @param numbers the highest in each series of ids
 * @param time the latest commit, in microseconds
 * @param recent the names of the last few, for ids that tell no order
 */
record Commits(Map<String, Long> numbers, long time, List<String> recent) {
  static final Commits NONE = new Commits(Map.of(), 0, List.of());

  private static final int RECENT = 16;

  /** After events were read up to some commit time without regard to transactions. */
  static Commits upTo(long time) {
    return new Commits(Map.of(), time, List.of());
  }

  /** A lower number at a later time is of a new log, as after the database was replaced. */
  boolean has(TransactionId id, long committed) {
    if (recent.contains(id.name())) {
      return true;
    }
    Long highest = numbers.get(id.series());
    if (id.number() > 0 && highest != null) {
      return id.number() <= highest && committed / 1000 <= time / 1000;
    }
    return committed > 0 && committed / 1000 < time / 1000;
  }

  Commits and(TransactionEnd end) {
    TransactionId id = end.id();
    Map<String, Long> highest = new HashMap<>(numbers);
    if (id.number() > 0) {
      highest.put(id.series(), id.number());
    }
    List<String> names =
        new ArrayList<>(recent.subList(Math.max(0, recent.size() - RECENT + 1), recent.size()));
    names.add(id.name());
    return new Commits(highest, Math.max(time, end.time()), names);
  }
}

package dev.starfeed.loader.warehouse;

import dev.starfeed.ddl.plan.Index;
import java.util.function.Predicate;

/** The indexes, functions and triggers that a plan needs, in a warehouse that has such things. */
public interface Fixtures {
  Fixtures NONE = new Fixtures() {};

  /** Drops the indexes that the plan has no use for, but not those of targets that it has left. */
  default void dropSpareIndexes() {}

  default void installFunctions() {}

  /** Creates the missing indexes that the test picks. */
  default void createIndexes(Predicate<Index> picked) {}

  /**
   * Whether a key's unique index, which finds doubled keys, or the guard of a history is missing.
   */
  default boolean lacksSafeguard() {
    return false;
  }
}

package dev.starfeed.it.simulation;

import dev.starfeed.it.rig.Database;
import java.io.IOException;

/** The room that a warehouse has for its tables. */
interface Disk extends AutoCloseable {
  /** Puts a new warehouse on it. */
  void hold(Database warehouse);

  void fill(Database warehouse);

  void free(Database warehouse);

  @Override
  default void close() throws IOException {}
}

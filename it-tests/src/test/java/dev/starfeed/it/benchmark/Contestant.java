package dev.starfeed.it.benchmark;

import dev.starfeed.it.rig.Database;

/** One side of one run, with a warehouse of its own that holds the source's starting rows. */
interface Contestant extends AutoCloseable {
  Database warehouse();

  /** Once all sides are there. Autovacuum would otherwise do this during somebody's turn. */
  default void settle() {
    warehouse().run("VACUUM ANALYZE");
  }

  /** Loads the backlog, which has so many changes. */
  Sample drain(long changes) throws Exception;

  @Override
  default void close() {
    warehouse().close();
  }
}

package dev.starfeed.loader.warehouse;

import dev.starfeed.ddl.plan.MirrorInput;
import dev.starfeed.staging.source.Snapshot;
import java.io.IOException;

/** The new copies of source tables, which lie beside their mirrors and outlast transactions. */
public interface Copies {
  /** Fills copies from one thread, while others do too. */
  interface Filler extends AutoCloseable {
    /** Returns how many rows it copied. */
    long fill(MirrorInput mirror, Snapshot.Slice slice) throws IOException;

    /** Any thread may call it, to cut the filling short. */
    @Override
    void close();
  }

  /** Makes an empty one, which statements know as {@code MirrorTable.next}. */
  void create(MirrorInput mirror);

  Filler filler();

  /** Drops those of this load, or of one that was cut short. */
  void dropAll();
}

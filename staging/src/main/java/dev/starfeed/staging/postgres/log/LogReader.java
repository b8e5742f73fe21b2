package dev.starfeed.staging.postgres.log;

import java.sql.Connection;
import java.sql.SQLException;

/** Opens a slot and decodes its messages. When to read, wait and confirm is up to the follower. */
public interface LogReader {
  /** Returns once the follower has had enough, with its connections closed. */
  void read(String slot, long afterLsn, LogListener listener, Follower follower)
      throws SQLException, InterruptedException;

  /** An open slot. */
  interface Wire {
    /** Passes one message to the listener, if one has arrived. */
    boolean readPending() throws SQLException, InterruptedException;

    /** Shows the server that we are alive, and lets it discard the log up to here, unless 0. */
    void confirm(long lsn) throws SQLException;
  }

  /** Drives the reading. */
  interface Follower {
    /** Opens a session of the source, for replication or for queries. */
    Connection connect(boolean replication);

    /** Called once the slot is held and before anything is read. */
    void opened();

    /** Reads or waits for a moment, and says whether to go on. */
    boolean step(Wire wire) throws SQLException, InterruptedException;
  }
}

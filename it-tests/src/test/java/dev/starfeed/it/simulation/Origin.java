package dev.starfeed.it.simulation;

import dev.starfeed.it.rig.Project;
import dev.starfeed.it.rig.Server;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Random;

/**
 * The database that holds the shop for one round, and the way from it to a loader. The defaults are
 * in PostgreSQL's SQL.
 */
public interface Origin extends AutoCloseable {
  /** Makes an origin for each round. */
  interface Factory {
    /** The server on which each round's project gets its source database, if it needs one. */
    default Server sourceServer(Server warehouse) {
      return warehouse;
    }

    /**
     * Creates the tables of {@link Shop#SCHEMA}, and sets the project's environment so that loaders
     * come through a {@link Proxy} with this tripwire.
     */
    Origin open(Project project, Tripwire tripwire, int round) throws IOException;
  }

  /** The pipeline file's {@code sources} block, or nothing for the project's own. */
  String sources();

  /** A session that does not pass the proxy. Its transactions are begun and ended by statements. */
  Connection connect() throws SQLException;

  /** Whether a writer may try again after this, as after a crash or a deadlock. */
  default boolean isPassing(SQLException failure) {
    return String.valueOf(failure.getSQLState()).matches("(08|57|40|25006).*");
  }

  /** Inserts a row, or sets these columns of the one that has its id. */
  default String upsert(String table, int id, String columns, String values) {
    return "INSERT INTO %s (id, %s) VALUES (%d, %s) ON CONFLICT (id) DO UPDATE SET (%2$s) = ROW(%4$s)"
        .formatted(table, columns, id, values);
  }

  /** The last statements of a transaction, which move the clock on and write to the ledger. */
  default String sign(long receipt) {
    return "UPDATE clock SET tick = tick + 1; INSERT INTO ledger SELECT tick, %d FROM clock"
        .formatted(receipt);
  }

  /** An expression for the time at which a row of the ledger committed, in microseconds. */
  default String committedAt() {
    return "(extract(epoch FROM pg_xact_commit_timestamp(xmin)) * 1e6)::bigint";
  }

  /** Waits until a loader can see all that has committed. */
  default void settle() {}

  /** Crashes the server, and starts it again. */
  void crash();

  /** Puts a successor that has lost nothing in the server's place, where one can be had. */
  default void failOver() {
    crash();
  }

  /** Cuts all connections of loaders. */
  void cut();

  /** Ends one of a loader's sessions, if it has any. */
  void endSession(Random random);

  /** Checks that the loaders that came and went have left nothing behind. */
  default void assertTidy() {}

  @Override
  void close() throws IOException;
}

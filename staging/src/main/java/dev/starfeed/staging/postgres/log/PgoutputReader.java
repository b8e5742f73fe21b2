package dev.starfeed.staging.postgres.log;

import dev.starfeed.ddl.sql.Sql;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import org.postgresql.PGConnection;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

/** Reads the driver's replication stream and decodes it in place. */
public final class PgoutputReader implements LogReader {
  @Override
  public void read(String slot, long afterLsn, LogListener listener, Follower follower)
      throws SQLException, InterruptedException {
    // Only the connection is closed: closing the stream would first read all that is on its way.
    try (Connection connection = follower.connect(true)) {
      PGReplicationStream stream =
          connection
              .unwrap(PGConnection.class)
              .getReplicationAPI()
              .replicationStream()
              .logical()
              .withSlotName(Sql.name(slot).text())
              .withStartPosition(LogSequenceNumber.valueOf(afterLsn))
              .withSlotOption("proto_version", 1)
              .withSlotOption("publication_names", slot)
              .withSlotOption("messages", true)
              // The driver would confirm positions that the warehouse does not hold yet.
              .withAutomaticFlush(false)
              .start();
      follower.opened();
      Wire wire = new DriverWire(stream, new PgoutputDecoder(listener));
      boolean more = true;
      while (more) {
        more = follower.step(wire);
      }
    }
  }

  private record DriverWire(PGReplicationStream stream, PgoutputDecoder decoder) implements Wire {
    @Override
    public boolean readPending() throws SQLException {
      ByteBuffer message = stream.readPending();
      if (message != null) {
        decoder.decode(message);
      }
      return message != null;
    }

    @Override
    public void confirm(long lsn) throws SQLException {
      stream.setFlushedLSN(LogSequenceNumber.valueOf(lsn));
      stream.setAppliedLSN(LogSequenceNumber.valueOf(lsn));
      stream.forceUpdateStatus();
    }
  }
}

package dev.starfeed.staging.postgres.debezium;

import dev.starfeed.staging.postgres.log.LogReader;
import io.debezium.connector.postgresql.connection.Lsn;
import io.debezium.connector.postgresql.connection.ReplicationConnection;
import io.debezium.connector.postgresql.connection.ReplicationStream;
import io.debezium.connector.postgresql.connection.WalPositionLocator;
import io.debezium.connector.postgresql.spi.SlotCreationResult;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.ExecutorService;

/** Debezium's replication connection, started where the warehouse is and paced by the follower. */
final class TappedConnection implements ReplicationConnection {
  private static final String UNDEFINED_OBJECT = "42704";

  private final ReplicationConnection connection;
  private final Reading reading;
  private final Messages messages;

  TappedConnection(ReplicationConnection connection, Reading reading, Messages messages) {
    this.connection = connection;
    this.reading = reading;
    this.messages = messages;
  }

  @Override
  public ReplicationStream startStreaming(WalPositionLocator ignored)
      throws SQLException, InterruptedException {
    ReplicationStream stream =
        connection.startStreaming(Lsn.valueOf(reading.afterLsn), new WalPositionLocator());
    reading.follower.opened();
    return new Tap(stream);
  }

  @Override
  public ReplicationStream startStreaming(Lsn offset, WalPositionLocator ignored)
      throws SQLException, InterruptedException {
    return startStreaming(ignored);
  }

  @Override
  public Optional<SlotCreationResult> createReplicationSlot() throws SQLException {
    throw new SQLException("the replication slot is gone", UNDEFINED_OBJECT);
  }

  @Override
  public void initConnection() throws SQLException, InterruptedException {
    connection.initConnection();
  }

  @Override
  public boolean isConnected() throws SQLException {
    return connection.isConnected();
  }

  @Override
  public void reconnect() {
    throw new IllegalStateException("A second start would deliver rows twice");
  }

  @Override
  public void close() throws Exception {
    connection.close();
  }

  private final class Tap implements ReplicationStream, LogReader.Wire {
    private final ReplicationStream stream;
    private final ReplicationMessageProcessor processor;

    Tap(ReplicationStream stream) {
      this.stream = stream;
      processor = message -> messages.pass(message, stream);
    }

    @Override
    public boolean readPending(ReplicationMessageProcessor records) {
      try {
        if (!reading.hasEnded() && !reading.follower.step(this)) {
          reading.end(null);
        }
      } catch (SQLException | InterruptedException | RuntimeException | Error e) {
        reading.end(e);
      }
      return !reading.hasEnded();
    }

    @Override
    public void read(ReplicationMessageProcessor records) {
      readPending(records);
    }

    @Override
    public boolean readPending() throws SQLException, InterruptedException {
      return stream.readPending(processor);
    }

    @Override
    public void confirm(long lsn) throws SQLException {
      stream.flushLsn(lsn == 0 ? Lsn.INVALID_LSN : Lsn.valueOf(lsn));
    }

    @Override
    public void flushLsn(Lsn offset) {
      // Only the follower knows what the warehouse holds.
    }

    @Override
    public Lsn lastReceivedLsn() {
      return stream.lastReceivedLsn();
    }

    @Override
    public Lsn startLsn() {
      return stream.startLsn();
    }

    @Override
    public void startKeepAlive(ExecutorService executor) {
      // The follower confirms often enough, from the reading thread.
      executor.shutdown();
    }

    @Override
    public void stopKeepAlive() {
      stream.stopKeepAlive();
    }

    @Override
    public void close() throws Exception {
      stream.close();
    }
  }
}

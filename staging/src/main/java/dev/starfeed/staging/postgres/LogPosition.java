package dev.starfeed.staging.postgres;

import com.google.common.base.Splitter;
import dev.starfeed.staging.change.ChangeBuffer;
import dev.starfeed.staging.postgres.catalog.Queries;
import dev.starfeed.staging.source.Position;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import org.postgresql.replication.LogSequenceNumber;

/**
 * A place in one cluster's log. Transactions whose commit records end at or before it precede it.
 *
 * @param system the cluster's identifier
 * @param time the source's clock there
 */
record LogPosition(long lsn, String system, Instant time) implements ChangeBuffer.CommitPoint {
  static LogPosition of(Position position) {
    List<String> words = Splitter.on(' ').splitToList(position.text());
    return new LogPosition(lsn(words.get(0)), words.get(1), Instant.parse(words.get(2)));
  }

  /** The place that the server's current session has just named. */
  static LogPosition now(Connection connection, String lsnExpression) throws SQLException {
    return Queries.one(
        connection,
        "SELECT "
            + lsnExpression
            + ", system_identifier, clock_timestamp() FROM pg_control_system()",
        row ->
            new LogPosition(
                lsn(row.getString(1)),
                row.getString(2),
                row.getObject(3, OffsetDateTime.class).toInstant()));
  }

  static long lsn(String text) {
    return LogSequenceNumber.valueOf(text).asLong();
  }

  static String text(long lsn) {
    return LogSequenceNumber.valueOf(lsn).asString();
  }

  @Override
  public Position position() {
    return new Position(text(lsn) + " " + system + " " + time);
  }
}

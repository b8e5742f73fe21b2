package dev.starfeed.staging.postgres;

import com.google.common.base.Splitter;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.staging.change.ChangeBuffer;
import dev.starfeed.staging.change.Position;
import dev.starfeed.staging.postgres.catalog.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.LogSequenceNumber;

/**
 * A place in one cluster's log. Transactions whose commit records end at or before it precede it.
 *
 * @param system the cluster's identifier
 * @param time the source's clock there
 * @param newestPublication an oid: no publication up to it was made after this place
 * @param witness a commit that was read here or straight after. A log that has been restored and
 *     written again has the same places, but not this commit
 */
record LogPosition(
    long lsn, String system, Instant time, long newestPublication, @Nullable Commit witness)
    implements ChangeBuffer.CommitPoint {
  record Commit(long lsn, Instant time) {}

  private static final String NOW =
      """
      SELECT ${lsn}, system_identifier, clock_timestamp(), (SELECT max(oid) FROM pg_publication)
      FROM pg_control_system()\
      """;

  static LogPosition of(Position position) {
    List<String> words = Splitter.on(' ').splitToList(position.text());
    return new LogPosition(
        lsn(words.get(0)),
        words.get(1),
        Instant.parse(words.get(2)),
        Long.parseLong(words.get(3)),
        words.size() > 4 ? new Commit(lsn(words.get(4)), Instant.parse(words.get(5))) : null);
  }

  /** The place that an SQL expression gives now. */
  static LogPosition now(Connection connection, String lsn) throws SQLException {
    return Queries.one(
        connection,
        Sql.of(NOW, new Sql(lsn)).text(),
        row ->
            new LogPosition(
                lsn(row.getString(1)),
                row.getString(2),
                row.getObject(3, OffsetDateTime.class).toInstant(),
                row.getLong(4),
                null));
  }

  /** A later commit in the same log. */
  LogPosition later(long commit, Instant committedAt) {
    return new LogPosition(
        commit, system, committedAt, newestPublication, new Commit(commit, committedAt));
  }

  /** The place that a reading has reached from here. */
  LogPosition movedTo(long place) {
    return place == lsn ? this : new LogPosition(place, system, time, newestPublication, null);
  }

  LogPosition witnessedBy(long commit, Instant committedAt) {
    return new LogPosition(lsn, system, time, newestPublication, new Commit(commit, committedAt));
  }

  static long lsn(String text) {
    return LogSequenceNumber.valueOf(text).asLong();
  }

  static String text(long lsn) {
    return LogSequenceNumber.valueOf(lsn).asString();
  }

  @Override
  public Position position() {
    String place = text(lsn) + " " + system + " " + time + " " + newestPublication;
    return new Position(
        witness == null ? place : place + " " + text(witness.lsn()) + " " + witness.time());
  }
}

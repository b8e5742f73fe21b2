package dev.starfeed.staging.postgres;

import com.google.common.collect.Lists;
import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.source.Capture;
import dev.starfeed.ddl.source.SourceColumn;
import dev.starfeed.staging.postgres.catalog.Attribute;
import dev.starfeed.staging.postgres.catalog.Catalog;
import dev.starfeed.staging.postgres.catalog.Family;
import dev.starfeed.staging.postgres.debezium.DebeziumReader;
import dev.starfeed.staging.postgres.log.LogListener;
import dev.starfeed.staging.postgres.log.LogReader;
import dev.starfeed.staging.postgres.log.PgoutputReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Picks the reader for a stream: the configured one, unless Debezium cannot or need not run. */
final class ReaderChoice {
  private static final Logger LOG = LoggerFactory.getLogger(ReaderChoice.class);

  private final String database;
  private final String where;
  private volatile boolean debezium;

  ReaderChoice(PostgresSource.Reader configured, String database, String where) {
    this.database = database;
    this.where = where;
    debezium = configured == PostgresSource.Reader.DEBEZIUM;
  }

  LogReader pick(
      Connection connection, Slot slot, List<Capture> captures, @Nullable LogPosition through)
      throws SQLException {
    // Debezium takes a second to start, which is wasted on a log with no changes.
    if (!debezium || (through != null && slot.isQuietThrough(connection, through.lsn()))) {
      return new PgoutputReader();
    }
    Map<Long, Family> today = Catalog.of(connection, captures);
    for (Capture capture : captures) {
      Family family = today.get(capture.table().id());
      Stream<List<String>> layouts =
          Stream.concat(
              Stream.of(Lists.transform(capture.table().columns(), SourceColumn::name)),
              Stream.ofNullable(family)
                  .flatMap(found -> found.parts().stream())
                  .map(part -> part.live().map(Attribute::name).toList()));
      if (!layouts.allMatch(DebeziumReader::accepts)) {
        giveUpDebezium("table " + capture.name());
        return new PgoutputReader();
      }
    }
    return this::readWithDebezium;
  }

  private void readWithDebezium(
      String slot, long afterLsn, LogListener listener, LogReader.Follower follower)
      throws SQLException, InterruptedException {
    try {
      new DebeziumReader(database).read(slot, afterLsn, listener, follower);
    } catch (RuntimeException e) {
      if (!DebeziumReader.refusedNames(e)) {
        throw e;
      }
      giveUpDebezium("a table in the log");
      throw Problem.outage(
              "Debezium refused a table whose columns differ only by case",
              where,
              "A running daemon goes on by itself; otherwise set `reader: pgoutput`")
          .exception(e);
    }
  }

  private void giveUpDebezium(String culprit) {
    debezium = false;
    LOG.info(
        "Using the pgoutput reader: {} has columns that differ only by case, which Debezium"
            + " refuses",
        culprit);
  }
}

package dev.starfeed.staging.postgres.debezium;

import dev.starfeed.ddl.problem.ProblemException;
import io.debezium.jdbc.JdbcConfiguration;
import io.debezium.jdbc.JdbcConnection;
import java.sql.Connection;

/** Gives Debezium sessions that the source has opened. */
public final class SourceConnections implements JdbcConnection.ConnectionFactory {
  @Override
  public Connection connect(JdbcConfiguration settings) {
    Reading reading = Reading.of(settings);
    try {
      return reading.follower.connect(settings.hasKey("replication"));
    } catch (ProblemException e) {
      // Debezium would keep only the text.
      reading.end(e);
      throw e;
    }
  }
}

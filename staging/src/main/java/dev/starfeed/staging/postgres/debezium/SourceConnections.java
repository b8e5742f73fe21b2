package dev.starfeed.staging.postgres.debezium;

import dev.starfeed.staging.debezium.Engine;
import io.debezium.jdbc.JdbcConfiguration;
import io.debezium.jdbc.JdbcConnection;
import java.sql.Connection;

/** Gives Debezium sessions that the source has opened. */
public final class SourceConnections implements JdbcConnection.ConnectionFactory {
  @Override
  public Connection connect(JdbcConfiguration settings) {
    return Engine.attachment(Reading.class, settings.getString(Reading.SETTING))
        .connect(settings.hasKey("replication"));
  }
}

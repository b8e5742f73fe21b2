package dev.starfeed.loader.export;

import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.loader.config.PipelineFile;
import dev.starfeed.loader.print.Cursor;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** Sets a connection to the warehouse up for a user's own queries. */
public final class UserSession {

  private UserSession() {}

  /** Names are looked up in the star's schema, and times are in the pipeline's zone. */
  public static void prepare(Connection connection, PipelineFile file) throws SQLException {
    try (Statement statement = statement(connection)) {
      statement.execute(
          Sql.of(
                  "SET search_path = ${schema}, public; SET TimeZone = ${zone}",
                  Sql.name(file.warehouse().schema()),
                  Sql.literal(file.timezone().getId()))
              .text());
    }
    // The driver streams rows only inside a transaction.
    connection.setAutoCommit(false);
  }

  /** Its results stream, through a {@link Cursor}. */
  public static Statement statement(Connection connection) throws SQLException {
    Statement statement = connection.createStatement();
    statement.setEscapeProcessing(false);
    statement.setFetchSize(Cursor.FIRST_FETCH);
    return statement;
  }
}

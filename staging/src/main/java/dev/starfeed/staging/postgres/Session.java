package dev.starfeed.staging.postgres;

import dev.starfeed.staging.postgres.catalog.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** One connection, opened when needed and opened anew after a failure. */
final class Session {
  interface Work<T> {
    T on(Connection connection) throws SQLException;
  }

  interface Action {
    void on(Connection connection) throws SQLException;
  }

  private final Connections connections;
  private final String settings;
  private @Nullable Connection connection;

  /** The settings are SET statements for each new connection. */
  Session(Connections connections, String settings) {
    this.connections = connections;
    this.settings = settings;
  }

  Session(Connections connections) {
    // Planning the catalog's queries takes longer than running them.
    this(connections, "SET plan_cache_mode = force_generic_plan");
  }

  synchronized <T> T get(Work<T> work) {
    boolean done = false;
    try {
      if (connection == null || connection.isClosed()) {
        close();
        connection = connections.open();
        Queries.execute(connection, settings);
      }
      T result = work.on(connection);
      done = true;
      return result;
    } catch (SQLException e) {
      throw connections.explain(e);
    } finally {
      if (!done) {
        close();
      }
    }
  }

  void run(Action action) {
    get(
        session -> {
          action.on(session);
          return true;
        });
  }

  /** Does the work in one transaction that sees one moment. */
  <T> T atOneMoment(Work<T> work) {
    return get(
        session -> {
          Queries.execute(session, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
          T result = work.on(session);
          Queries.execute(session, "COMMIT");
          return result;
        });
  }

  synchronized void close() {
    if (connection != null) {
      connections.close(connection);
      connection = null;
    }
  }
}

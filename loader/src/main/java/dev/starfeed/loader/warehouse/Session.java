package dev.starfeed.loader.warehouse;

import dev.starfeed.ddl.sql.Sql;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.postgresql.PGConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection to the warehouse, set up so that a target's query means the same every time. */
public final class Session implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Session.class);

  // The keep-alives end a dead writer's session, and with it its lock, within seconds. The source
  // is told of a position once it has committed, so the commit must have reached the disk.
  // Memoize keys on every mention of a lateral value, and fails where a large query has too many.
  private static final String SETTINGS =
      """
      SET search_path = public; SET jit = off; SET random_page_cost = 1.1; SET work_mem = '64MB';
      SET temp_buffers = '128MB'; SET maintenance_work_mem = '256MB'; SET default_statistics_target = 25;
      SET enable_memoize = off; SET client_min_messages = warning; SET row_security = off;
      SET tcp_keepalives_idle = 3; SET tcp_keepalives_interval = 1; SET tcp_keepalives_count = 4;
      SET client_connection_check_interval = '1s';
      SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'
      """;

  /** Reads the row at which a result stands. */
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** Reads a statement's results, from the one at which it stands. */
  private interface Call<T> {
    T on(Statement statement) throws SQLException;
  }

  private final Connection connection;
  private final List<Sql> deferred = new ArrayList<>();

  public Session(Connection connection, String timezone) {
    this.connection = connection;
    run(new Sql(SETTINGS));
    setTimezone(timezone);
  }

  public void setTimezone(String timezone) {
    // PostgreSQL would read a bare offset by the POSIX rule, with the opposite sign.
    String zone =
        ZoneId.of(timezone).normalized() instanceof ZoneOffset offset
                && offset.getTotalSeconds() != 0
            ? "INTERVAL " + Sql.literal(offset.getId())
            : Sql.literal(timezone.equals("Z") ? "UTC" : timezone).text();
    run(new Sql("SET TIME ZONE " + zone));
  }

  /** For work of the caller's own, which comes after all that was deferred. */
  public Connection connection() {
    if (!deferred.isEmpty()) {
      run(Sql.EMPTY);
    }
    return connection;
  }

  /**
   * Has a statement ride along with the next, to spare it a round trip. Its failure would be taken
   * for that one's, so it must be one that only an outage can fail. It must give no rows.
   */
  public void defer(Sql sql) {
    deferred.add(sql);
  }

  /** Runs statements in one round trip, and returns how many rows they wrote. */
  public long run(List<Sql> statements) {
    return counts(statements).stream().mapToLong(rows -> rows).sum();
  }

  public long run(Sql sql) {
    return run(List.of(sql));
  }

  /** The same, with a count for each statement. */
  public List<Long> counts(List<Sql> statements) {
    return statements.isEmpty()
        ? List.of()
        : call(
            Sql.join(";\n", statements),
            statement -> {
              List<Long> counts = new ArrayList<>();
              while (statement.getResultSet() != null || statement.getLargeUpdateCount() >= 0) {
                counts.add(Math.max(statement.getLargeUpdateCount(), 0));
                statement.getMoreResults();
              }
              return counts;
            });
  }

  /** The same inside a transaction, which stays usable if a statement is refused. */
  public long attempt(List<Sql> statements) {
    try {
      return run(
          Sql.of(
              "SAVEPOINT attempt;\n${statements};\nRELEASE attempt", Sql.join(";\n", statements)));
    } catch (WarehouseException e) {
      if (e.blamesStatement()) {
        takeBack("ROLLBACK TO attempt; RELEASE attempt", e);
      }
      throw e;
    }
  }

  /** Whether the statement worked. Either way the transaction goes on. */
  public boolean succeeds(Sql sql) {
    try {
      attempt(List.of(sql));
      return true;
    } catch (WarehouseException e) {
      if (!e.blamesStatement()) {
        throw e;
      }
      return false;
    }
  }

  public <T> List<T> query(Sql sql, RowReader<T> reader) {
    return call(
        sql,
        statement -> {
          List<T> rows = new ArrayList<>();
          try (ResultSet result = statement.getResultSet()) {
            while (result.next()) {
              rows.add(reader.read(result));
            }
          }
          return rows;
        });
  }

  /** The first column of each row, without NULLs. */
  public List<String> strings(Sql sql) {
    return query(sql, row -> Optional.ofNullable(row.getString(1))).stream()
        .flatMap(Optional::stream)
        .toList();
  }

  public Optional<String> string(Sql sql) {
    return strings(sql).stream().findFirst();
  }

  public long number(Sql sql) {
    return query(sql, row -> row.getLong(1)).get(0);
  }

  public boolean finds(Sql sql) {
    return string(sql).isPresent();
  }

  /** Runs a COPY TO STDOUT. */
  public void copyOut(Sql copy, OutputStream out) {
    try {
      connection().unwrap(PGConnection.class).getCopyAPI().copyOut(copy.text(), out);
    } catch (SQLException e) {
      throw new WarehouseException(e);
    } catch (IOException e) {
      close();
      throw new UncheckedIOException(e);
    }
  }

  /** Commits what the work does, or nothing if it throws. */
  public <T> T commit(Supplier<T> work) {
    return transaction(work, "COMMIT");
  }

  public void commit(Runnable work) {
    transaction(
        () -> {
          work.run();
          return true;
        },
        "COMMIT");
  }

  /** Does the work and then takes all of it back. */
  public <T> T rehearse(Supplier<T> work) {
    return transaction(work, "ROLLBACK");
  }

  private <T> T transaction(Supplier<T> work, String end) {
    defer(new Sql("BEGIN"));
    T result;
    try {
      result = work.get();
    } catch (RuntimeException e) {
      takeBack("ROLLBACK", e);
      throw e;
    }
    run(new Sql(end));
    return result;
  }

  private void takeBack(String rollback, RuntimeException cause) {
    deferred.clear();
    try {
      run(new Sql(rollback));
    } catch (WarehouseException gone) {
      cause.addSuppressed(gone);
    }
  }

  private <T> T call(Sql sql, Call<T> call) {
    long start = System.nanoTime();
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      List<Sql> earlier = List.copyOf(deferred);
      deferred.clear();
      statement.execute(
          earlier.isEmpty() ? sql.text() : Sql.join(";\n", earlier) + ";\nSELECT;\n" + sql);
      if (!earlier.isEmpty()) {
        // Deferred statements give no rows, so the empty SELECT marks their end.
        while (statement.getResultSet() == null) {
          statement.getMoreResults();
        }
        statement.getMoreResults();
      }
      return call.on(statement);
    } catch (SQLException e) {
      LOG.debug("Refused with {}: {}", e.getSQLState(), sql);
      throw new WarehouseException(e);
    } finally {
      LOG.trace("{} us: {}", (System.nanoTime() - start) / 1000, sql);
    }
  }

  /** Makes the statement that another thread is running fail. */
  public void cancel() {
    try {
      connection.unwrap(PGConnection.class).cancelQuery();
    } catch (SQLException e) {
      LOG.debug("Could not cancel the running statement", e);
    }
  }

  /** Cuts the connection, whatever it is doing. The server rolls its transaction back. */
  @Override
  public void close() {
    try {
      connection.abort(Runnable::run);
    } catch (SQLException e) {
      LOG.debug("Could not close the connection", e);
    }
  }
}

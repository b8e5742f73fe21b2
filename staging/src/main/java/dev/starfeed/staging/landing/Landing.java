package dev.starfeed.staging.landing;

import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.plan.Plan;
import dev.starfeed.ddl.plan.WorkTable;
import dev.starfeed.ddl.source.TableName;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.ddl.statement.Staging;
import dev.starfeed.staging.change.Chunk;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/** COPYs the chunks of one batch into staging tables, and keeps count of what has landed. */
public final class Landing {
  private static final int COPY_BUFFER = 256 * 1024;

  /** What one table's staging table holds. The counts are those of {@link Chunk.Rows}. */
  public record Tally(
      long rows, long inserts, long updates, long deletes, long truncates, boolean unsent) {
    Tally plus(Tally more) {
      return new Tally(
          rows + more.rows,
          inserts + more.inserts,
          updates + more.updates,
          deletes + more.deletes,
          truncates + more.truncates,
          unsent || more.unsent);
    }
  }

  private final CopyManager copier;
  private final Plan plan;
  private final Consumer<WorkTable> prepare;
  private final Map<TableName, Tally> tallies = new LinkedHashMap<>();
  private long commits;

  /** Calls {@code prepare} before it writes to a table, which must then exist. */
  public Landing(Connection warehouse, Plan plan, Consumer<WorkTable> prepare) throws SQLException {
    this.copier = warehouse.unwrap(PGConnection.class).getCopyAPI();
    this.plan = plan;
    this.prepare = prepare;
  }

  public void land(Chunk chunk) throws SQLException {
    for (Chunk.Rows rows : chunk.tables()) {
      TableName table = rows.capture().name();
      Staging staging = new Staging(plan.mirror(table));
      copy(staging.table(), staging.copy(), rows.data());
      tallies.merge(
          table,
          new Tally(
              rows.rows(),
              rows.inserts(),
              rows.updates(),
              rows.deletes(),
              rows.truncates(),
              rows.unsent()),
          Tally::plus);
    }
    if (chunk.commits().length > 0) {
      commits +=
          copy(
              Layout.COMMITS,
              Sql.of("COPY ${commits} FROM STDIN", Layout.COMMITS.name()),
              chunk.commits());
    }
  }

  private long copy(WorkTable table, Sql statement, byte[] data) throws SQLException {
    prepare.accept(table);
    try {
      return copier.copyIn(
          statement.text(), new ByteArrayInputStream(data), Math.min(COPY_BUFFER, data.length + 1));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Map<TableName, Tally> tallies() {
    return Collections.unmodifiableMap(tallies);
  }

  public long commits() {
    return commits;
  }
}

package dev.starfeed.staging.landing;

import dev.starfeed.ddl.model.Target;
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
import java.util.function.Supplier;
import org.postgresql.PGConnection;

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

  private final Supplier<Connection> warehouse;
  private final Plan plan;
  private final Consumer<WorkTable> prepare;
  private final Map<TableName, Tally> tallies = new LinkedHashMap<>();
  private final boolean timed;
  private long commits;

  /** Calls {@code prepare} before it writes to a table, which must then exist. */
  public Landing(Supplier<Connection> warehouse, Plan plan, Consumer<WorkTable> prepare) {
    this.warehouse = warehouse;
    this.plan = plan;
    this.prepare = prepare;
    this.timed = plan.star().targets().stream().anyMatch(Target::versioned);
  }

  public void land(Chunk chunk) throws SQLException {
    // All before the first COPY, so that they can be made in one round trip.
    chunk
        .tables()
        .forEach(rows -> prepare.accept(new Staging(plan.mirror(rows.capture().name())).table()));
    prepare.accept(Layout.COMMITS);
    for (Chunk.Rows rows : chunk.tables()) {
      TableName table = rows.capture().name();
      Staging staging = new Staging(plan.mirror(table));
      copy(staging.copy(), rows.data());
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
    if (chunk.commits().length > 0 && timed) {
      commits += copy(Sql.of("COPY ${commits} FROM STDIN", Layout.COMMITS.name()), chunk.commits());
    }
  }

  private long copy(Sql statement, byte[] data) throws SQLException {
    try {
      return warehouse
          .get()
          .unwrap(PGConnection.class)
          .getCopyAPI()
          .copyIn(
              statement.text(),
              new ByteArrayInputStream(data),
              Math.min(COPY_BUFFER, data.length + 1));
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

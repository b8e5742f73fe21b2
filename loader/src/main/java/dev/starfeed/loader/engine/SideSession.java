package dev.starfeed.loader.engine;

import dev.starfeed.loader.postgres.PostgresSession;
import dev.starfeed.loader.warehouse.Session;
import dev.starfeed.loader.warehouse.State;
import dev.starfeed.loader.warehouse.WarehouseException;
import java.sql.SQLException;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A session on the warehouse for short work beside the loading. Any thread may use it. It connects
 * when first used, and again after a failure.
 */
public final class SideSession implements AutoCloseable {
  private static final int SILENCE_MILLIS = 15_000;

  private final Pipeline pipeline;

  private volatile @Nullable Session session;
  private volatile boolean closed;

  public SideSession(Pipeline pipeline) {
    this.pipeline = pipeline;
  }

  public synchronized <T> T get(Function<State, T> work) {
    try {
      return work.apply(connected().state());
    } catch (WarehouseException e) {
      disconnect();
      throw pipeline.explain(e);
    }
  }

  /** For work during which the server may be silent for long. */
  synchronized <T> T getPatiently(Function<State, T> work) {
    return get(
        state -> {
          limitSilence(state.session(), 0);
          T result = work.apply(state);
          limitSilence(state.session(), SILENCE_MILLIS);
          return result;
        });
  }

  public void run(Consumer<State> work) {
    get(
        state -> {
          work.accept(state);
          return true;
        });
  }

  private Session connected() {
    Session open = session;
    // It may have lain unused through a restart of the server.
    if (open != null && isValid(open)) {
      return open;
    }
    disconnect();
    if (closed) {
      throw new CancellationException();
    }
    open = pipeline.warehouse().open("UTC");
    session = open;
    limitSilence(open, SILENCE_MILLIS);
    return open;
  }

  private static void limitSilence(Session open, int millis) {
    try {
      if (open instanceof PostgresSession postgres) {
        postgres.connection().setNetworkTimeout(Runnable::run, millis);
      }
    } catch (SQLException e) {
      throw new WarehouseException(e);
    }
  }

  private static boolean isValid(Session open) {
    try {
      return !(open instanceof PostgresSession postgres) || postgres.connection().isValid(0);
    } catch (SQLException e) {
      return false;
    }
  }

  private void disconnect() {
    Session open = session;
    session = null;
    if (open != null) {
      open.close();
    }
  }

  /** Does not wait for work under way, which fails. */
  @Override
  public void close() {
    closed = true;
    disconnect();
  }
}

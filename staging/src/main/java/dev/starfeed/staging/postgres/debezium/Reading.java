package dev.starfeed.staging.postgres.debezium;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.base.VerifyException;
import dev.starfeed.ddl.problem.ProblemException;
import dev.starfeed.staging.postgres.log.LogListener;
import dev.starfeed.staging.postgres.log.LogReader;
import io.debezium.config.Configuration;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One run of the engine. Debezium makes its plug-ins by name, so they find their run here. */
final class Reading implements AutoCloseable {
  static final String SETTING = "starfeed.reading";

  private static final Map<String, Reading> RUNNING = new ConcurrentHashMap<>();
  private static final AtomicLong RUNS = new AtomicLong();

  private final String id = "starfeed" + RUNS.incrementAndGet();
  private final CompletableFuture<Optional<Throwable>> outcome = new CompletableFuture<>();
  final long afterLsn;
  final LogListener listener;
  final LogReader.Follower follower;

  Reading(long afterLsn, LogListener listener, LogReader.Follower follower) {
    this.afterLsn = afterLsn;
    this.listener = listener;
    this.follower = follower;
    RUNNING.put(id, this);
  }

  static Reading of(Configuration jdbcSettings) {
    return requireNonNull(RUNNING.get(jdbcSettings.getString(SETTING)), "the reading has ended");
  }

  String id() {
    return id;
  }

  /** Only the first call counts. */
  void end(@Nullable Throwable failure) {
    outcome.complete(Optional.ofNullable(failure));
  }

  boolean hasEnded() {
    return outcome.isDone();
  }

  /** Throws what ended it, without Debezium's wrappers. */
  void awaitEnd() throws SQLException {
    Throwable failure = outcome.join().orElse(null);
    if (failure == null) {
      return;
    }
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      Throwables.throwIfInstanceOf(cause, ProblemException.class);
      Throwables.throwIfInstanceOf(cause, SQLException.class);
    }
    Throwables.throwIfUnchecked(failure);
    throw new VerifyException(failure);
  }

  @Override
  public void close() {
    RUNNING.remove(id);
  }
}

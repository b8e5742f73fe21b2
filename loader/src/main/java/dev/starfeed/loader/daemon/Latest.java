package dev.starfeed.loader.daemon;

import com.google.common.base.Stopwatch;
import dev.starfeed.ddl.problem.ProblemException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A value from a database, read only when someone asks. Askers share a read, and make do with the
 * last value if the database is slow or away.
 */
final class Latest<T> {
  private static final Logger LOG = LoggerFactory.getLogger(Latest.class);
  private static final Duration GOOD_FOR = Duration.ofMillis(500);
  private static final long PATIENCE_MILLIS = 1000;

  private final Supplier<T> read;
  private final Executor executor;
  private final Stopwatch age = Stopwatch.createUnstarted();
  private CompletableFuture<Void> reading = CompletableFuture.completedFuture(null);
  private volatile T value;

  Latest(T first, Supplier<T> read, Executor executor) {
    this.value = first;
    this.read = read;
    this.executor = executor;
  }

  T get() {
    refresh().copy().completeOnTimeout(null, PATIENCE_MILLIS, TimeUnit.MILLISECONDS).join();
    return value;
  }

  /** Without a read. */
  T last() {
    return value;
  }

  private synchronized CompletableFuture<Void> refresh() {
    if (reading.isDone() && (!age.isRunning() || age.elapsed().compareTo(GOOD_FOR) > 0)) {
      age.reset().start();
      reading = CompletableFuture.runAsync(this::readNow, executor);
    }
    return reading;
  }

  private void readNow() {
    try {
      value = read.get();
    } catch (ProblemException | CancellationException e) {
      LOG.debug("Keeping the last reading", e);
    }
  }
}

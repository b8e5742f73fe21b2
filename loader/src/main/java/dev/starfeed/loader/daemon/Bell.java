package dev.starfeed.loader.daemon;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Tells the loop, which may be loading or asleep, that a job is waiting or that it is to end. */
final class Bell {
  private final Semaphore rings = new Semaphore(0);
  private volatile boolean job;
  private volatile boolean stop;

  void ringForJob() {
    job = true;
    rings.release();
  }

  void ringForStop() {
    stop = true;
    rings.release();
  }

  /** Called before a look at the queue, so that a job that comes after the look rings again. */
  void answer() {
    job = false;
  }

  boolean jobIsWaiting() {
    return job;
  }

  boolean isStopping() {
    return stop;
  }

  /** Sleeps that long, unless the daemon is to end or the condition comes true at a ring. */
  void sleep(Duration time, BooleanSupplier wake) {
    long end = System.nanoTime() + time.toNanos();
    rings.drainPermits();
    while (!stop && !wake.getAsBoolean() && end - System.nanoTime() > 0) {
      boolean unused =
          Uninterruptibles.tryAcquireUninterruptibly(
              rings, end - System.nanoTime(), TimeUnit.NANOSECONDS);
    }
  }
}

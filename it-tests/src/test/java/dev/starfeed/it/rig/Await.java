package dev.starfeed.it.rig;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.time.Instant;

/** Waits for something that another thread or process brings about. */
public final class Await {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private Await() {}

  /** Repeats assertions until they hold, and fails with the last failure if they never do. */
  public static void until(Runnable assertions) {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (true) {
      try {
        assertions.run();
        return;
      } catch (AssertionError e) {
        if (Instant.now().isAfter(deadline)) {
          throw e;
        }
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(40));
      }
    }
  }
}

package dev.starfeed.loader.warehouse;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * Where daemons and commands leave word for each other. It is looked at every second, so all of it
 * must be cheap. It holds texts, and does not know what they mean.
 */
public interface Board {
  /** False until there is a place to leave word in. Nothing else may be used before. */
  boolean exists();

  /** How often one who waits for a job looks. */
  Duration pace();

  JobStore jobs();

  Roster roster();

  /** When a scheduled reload was last asked for, unless that was under another schedule. */
  Optional<Instant> lastReload(String schedule);

  void restartReloads(String schedule, Instant now);

  /** Asks for a reload and moves the time of the last one on, unless another daemon has. */
  void claimReload(String schedule, Instant last, Instant now, Runnable ask);
}

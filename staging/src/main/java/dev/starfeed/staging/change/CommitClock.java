package dev.starfeed.staging.change;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Dates a log's changes, so that none lies before an earlier one. A session can give its commits
 * any time. One that runs back or has not come yet is of no use, and the commit then gets the
 * latest time that is known to precede it: what was logged earlier stays earlier.
 */
public final class CommitClock {
  /** A snapshot's time is read a moment after its place, and commits may lie between the two. */
  public static final Duration SNAPSHOT_DELAY = Duration.ofSeconds(1);

  /** Commits are not logged in quite the order of their times, which may be whole seconds. */
  private static final Duration TOLERANCE = Duration.ofSeconds(3);

  /** If the source's clock is set back by more than this, it was wrong, and is right now. */
  private static final Duration LONGEST_SETBACK = Duration.ofDays(1);

  private static final long ASKING_NANOS = Duration.ofSeconds(1).toNanos();

  private final Supplier<Instant> sourceClock;

  // Apart, so that a sound time is kept whenever heartbeats and runs happen to come.
  private Instant lastChange;
  private Instant reached;

  private @Nullable Instant answer;
  private long askedAt;

  /**
   * @param lastChange the date of the last change that is loaded, or of the first load
   * @param sourceClock is asked at most once a second
   */
  public CommitClock(Instant lastChange, Supplier<Instant> sourceClock) {
    this.lastChange = lastChange;
    this.reached = lastChange;
    this.sourceClock = sourceClock;
  }

  /** What a later reading must be given to go on from here. */
  public Instant lastChange() {
    return lastChange;
  }

  /** The date of the next commit with changes, to which the log gives this time. */
  public Instant date(Instant logged) {
    if (isPlausible(logged) && logged.isAfter(lastChange)) {
      lastChange = logged;
    } else {
      lastChange = Comparators.max(reached, lastChange.plus(1, ChronoUnit.MICROS));
    }
    reached = Comparators.max(reached, lastChange);
    return lastChange;
  }

  /** The date of a place at which nothing has changed. */
  public Instant reach(Instant time) {
    if (isPlausible(time)) {
      reached = Comparators.max(reached, time);
    }
    return reached;
  }

  private boolean isPlausible(Instant time) {
    if (!time.isBefore(reached.minus(TOLERANCE))) {
      return hasCome(time);
    }
    if (!hasCome(reached.minus(LONGEST_SETBACK))) {
      reached = sourceClock.get();
      lastChange = Comparators.min(lastChange, reached);
    }
    return false;
  }

  private boolean hasCome(Instant time) {
    if (answer != null && !time.isAfter(answer)) {
      return true;
    }
    if (answer == null || System.nanoTime() - askedAt > ASKING_NANOS) {
      askedAt = System.nanoTime();
      answer = sourceClock.get();
    }
    return !time.isAfter(answer.plusNanos(System.nanoTime() - askedAt).plus(TOLERANCE));
  }
}

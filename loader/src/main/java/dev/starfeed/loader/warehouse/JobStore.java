package dev.starfeed.loader.warehouse;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The queue of jobs, which is also their record. Old ones that have ended are forgotten. */
public interface JobStore {
  /**
   * A job, with its task and its result as JSON.
   *
   * @param queued false if the one who added it runs it
   * @param result null until it has ended
   */
  record Entry(
      long id,
      String task,
      String askedBy,
      boolean queued,
      Instant askedAt,
      @Nullable Instant startedAt,
      @Nullable Instant endedAt,
      int attempts,
      @Nullable String result) {}

  Entry add(String task, String askedBy, boolean queued);

  Optional<Entry> get(long id);

  /** Those that have not ended, oldest first. */
  List<Entry> open();

  /** Newest first. */
  List<Entry> recent(int limit);

  /** Counts another attempt. Empty if the job has ended. */
  Optional<Entry> start(long id);

  /** Does nothing if the job has ended, or has been started again since that attempt. */
  void end(long id, int attempt, String result);

  /** Replaces the result of a job that has ended. */
  void amend(long id, String result);
}

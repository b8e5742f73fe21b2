package dev.starfeed.loader.job;

import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.loader.print.Json;
import dev.starfeed.loader.warehouse.Board;
import dev.starfeed.loader.warehouse.JobStore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The queue of jobs, which is also their record. Only the writer starts one. */
public record Jobs(Board board) {
  private static final int RECENT = 10;

  /** For how long a result keeps rows' values, so that the commands that wait can fetch them. */
  public static final Duration VALUES_KEPT = Duration.ofMinutes(1);

  private static final int SEARCHED_FOR_VALUES = 100;

  /** Queues a task for a daemon. If the same one is waiting already, that will do for both. */
  public Job ask(Task task, String askedBy) {
    String json = Json.write(task);
    return read(
        board.jobs().open().stream()
            .filter(entry -> entry.attempts() == 0 && entry.task().equals(json))
            .findFirst()
            .orElseGet(() -> board.jobs().add(json, askedBy, true)));
  }

  /**
   * Records a task that the caller is about to run itself. Nobody resumes it if the caller dies.
   */
  Job note(Task task, String askedBy) {
    return read(board.jobs().add(Json.write(task), askedBy, false));
  }

  /** The oldest that has not ended, which an earlier writer may have begun. */
  public Optional<Job> next() {
    return board.jobs().open().stream().filter(JobStore.Entry::queued).findFirst().map(Jobs::read);
  }

  /** Empty if it has ended meanwhile. */
  public Optional<Job> start(Job job) {
    return board.jobs().start(job.id()).map(Jobs::read);
  }

  /** Does nothing if another writer has started the job since. */
  public void end(Job job, Result result) {
    board.jobs().end(job.id(), job.attempts(), Json.write(result));
  }

  /** Closes the records of commands that were killed. For a writer that has just taken the lock. */
  public void endAbandoned() {
    Problem killed =
        Problem.stopped(
            "The command was ended before it could say how it went", "starfeed", "Run it again");
    for (JobStore.Entry entry : board.jobs().open()) {
      if (!entry.queued()) {
        end(read(entry), Result.failed(List.of(killed)));
      }
    }
  }

  /** Takes rows' values out of older results, where they would outlive the rows themselves. */
  public void forgetValues() {
    Instant before = Instant.now().minus(VALUES_KEPT);
    for (Job job : recent(SEARCHED_FOR_VALUES)) {
      Result result = job.result();
      Instant endedAt = job.endedAt();
      if (result != null
          && endedAt != null
          && endedAt.isBefore(before)
          && !result.withoutValues().equals(result)) {
        board.jobs().amend(job.id(), Json.write(result.withoutValues()));
      }
    }
  }

  Job get(long id) {
    return board
        .jobs()
        .get(id)
        .map(Jobs::read)
        .orElseThrow(
            () ->
                Problem.stopped(
                        "Job " + id + " is no longer on record",
                        "warehouse",
                        "See how the pipeline is doing with: starfeed status")
                    .exception());
  }

  /** Newest first. */
  public List<Job> recent() {
    return recent(RECENT);
  }

  private List<Job> recent(int limit) {
    return board.exists()
        ? board.jobs().recent(limit).stream().map(Jobs::read).toList()
        : List.of();
  }

  private static Job read(JobStore.Entry entry) {
    return new Job(
        entry.id(),
        Json.read(entry.task(), Task.class),
        entry.askedBy(),
        entry.askedAt(),
        entry.startedAt(),
        entry.endedAt(),
        entry.attempts(),
        entry.result() == null ? null : Json.read(entry.result(), Result.class));
  }
}

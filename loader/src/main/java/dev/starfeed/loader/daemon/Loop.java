package dev.starfeed.loader.daemon;

import dev.failsafe.Execution;
import dev.failsafe.RetryPolicy;
import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.problem.ProblemException;
import dev.starfeed.loader.config.PipelineFile;
import dev.starfeed.loader.engine.Pipeline;
import dev.starfeed.loader.job.Failure;
import dev.starfeed.loader.metrics.Metrics;
import dev.starfeed.loader.replica.Phase;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Leads or stands by, runs jobs between batches, and decides what each failure means. */
final class Loop implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(Loop.class);
  private static final Duration STANDBY_POLL = Duration.ofMillis(500);
  private static final Duration LOOK_AGAIN = Duration.ofSeconds(15);
  private static final RetryPolicy<Object> BACK_OFF =
      RetryPolicy.builder()
          .withMaxRetries(-1)
          .withBackoff(Duration.ofMillis(250), Duration.ofSeconds(5))
          .withJitter(0.1)
          .build();

  private final Pipeline pipeline;
  private final PipelineFile file;
  private final Activity activity;
  private final Metrics metrics;
  private final Bell bell;
  private final JobRunner jobs;
  private final Pulse pulse;
  private Execution<Object> outage = Execution.of(BACK_OFF);

  Loop(
      Pipeline pipeline,
      PipelineFile file,
      Activity activity,
      Metrics metrics,
      Bell bell,
      JobRunner jobs,
      Pulse pulse) {
    this.pulse = pulse;
    this.pipeline = pipeline;
    this.file = file;
    this.activity = activity;
    this.metrics = metrics;
    this.bell = bell;
    this.jobs = jobs;
  }

  /**
   * Returns when told to stop. It throws only if the file or the set-up is wrong from the start.
   */
  @Override
  public void run() {
    while (!bell.isStopping()) {
      try {
        if (pipeline.tryLead()) {
          lead();
        } else {
          standBy();
        }
      } catch (RuntimeException e) {
        if (!bell.isStopping()) {
          outlive(e);
        }
      }
    }
  }

  private void standBy() {
    if (!activity.hasStarted()) {
      // Else a rolling update would replace a working daemon by one whose file is wrong.
      pipeline.compile();
    }
    activity.enter(Phase.STANDBY);
    bell.sleep(STANDBY_POLL, () -> false);
  }

  private void lead() {
    if (activity.phase() == Phase.STANDBY) {
      LOG.info("Taking over as the writer");
      activity.enter(Phase.STARTING);
    }
    // At once, so that no command finds the lock taken and no daemon to hand its job to.
    pulse.run();
    // Jobs come first, as a reload may be the cure. In an outage they would only use up their
    // tries.
    if (activity.phase() != Phase.RETRYING) {
      jobs.runWaiting();
    }
    while (!bell.isStopping() && pipeline.isLeading()) {
      pipeline.follow(this::shouldPause);
      jobs.runWaiting();
    }
  }

  private boolean shouldPause() {
    activity.idle();
    // After a failure only a commit shows that it is over, and mode: full commits no batches.
    boolean failing = activity.phase() == Phase.RETRYING || activity.phase() == Phase.STOPPED;
    if (!failing || file.fullMode()) {
      activity.enter(Phase.FOLLOWING);
      outage = Execution.of(BACK_OFF);
    }
    return bell.jobIsWaiting();
  }

  private void outlive(RuntimeException failure) {
    List<Problem> problems = Failure.problems(failure);
    Problem.Kind kind = problems.get(0).kind();
    if (kind == Problem.Kind.SETUP && !activity.hasStarted()) {
      throw failure;
    }
    metrics.failed(kind);
    if (activity.fail(problems)) {
      log(failure, problems, kind);
    }
    if (kind == Problem.Kind.OUTAGE) {
      outage.recordException(failure);
      bell.sleep(outage.getDelay(), () -> false);
    } else {
      bell.answer();
      bell.sleep(LOOK_AGAIN, bell::jobIsWaiting);
    }
  }

  private static void log(RuntimeException failure, List<Problem> problems, Problem.Kind kind) {
    if (!(failure instanceof ProblemException)) {
      LOG.error("Loading has stopped in a way that it should not. Please report this:", failure);
      return;
    }
    for (Problem problem : problems) {
      if (kind == Problem.Kind.OUTAGE) {
        LOG.warn("Trying again until this passes: {}", problem);
      } else {
        LOG.error("Loading has stopped: {}", problem);
      }
    }
    LOG.debug("Raised at", failure);
  }
}

package dev.starfeed.loader.daemon;

import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.loader.config.ExportSpec;
import dev.starfeed.loader.config.PipelineFile;
import dev.starfeed.loader.config.Schedule;
import dev.starfeed.loader.engine.Pipeline;
import dev.starfeed.loader.export.Exporter;
import dev.starfeed.loader.job.Failure;
import dev.starfeed.loader.metrics.Metrics;
import dev.starfeed.loader.replica.Phase;
import dev.starfeed.loader.replica.Replica;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes the leading daemon's exports when they are due, on a thread of its own. */
final class ExportClock implements Runnable {
  static final Duration PERIOD = Duration.ofSeconds(1);

  private static final Logger LOG = LoggerFactory.getLogger(ExportClock.class);
  private static final Duration LEAST_REST = Duration.ofSeconds(5);
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(15);

  /** Under a steady stream of changes, exports take a tenth of the time at most. */
  private static final int REST_PER_WORK = 9;

  private final Pipeline pipeline;
  private final PipelineFile file;
  private final Activity activity;
  private final Metrics metrics;
  private final Bell bell;
  private final Exporter exporter;
  private final Map<String, Instant> notBefore = new HashMap<>();
  private final Map<String, Map<String, Instant>> written = new HashMap<>();

  ExportClock(Pipeline pipeline, PipelineFile file, Activity activity, Metrics metrics, Bell bell) {
    this.pipeline = pipeline;
    this.file = file;
    this.activity = activity;
    this.metrics = metrics;
    this.bell = bell;
    this.exporter = new Exporter(pipeline, file);
    for (ExportSpec export : file.exports()) {
      Schedule every = export.every();
      if (every != null && !every.isInterval()) {
        notBefore.put(export.name(), every.next(Instant.now(), file.timezone()));
      }
    }
  }

  @Override
  public void run() {
    Replica self = activity.report(pipeline);
    if (!self.leading() || self.phase() != Phase.FOLLOWING) {
      return;
    }
    Instant start = Instant.now();
    List<ExportSpec> due =
        file.exports().stream()
            .filter(export -> !start.isBefore(notBefore.getOrDefault(export.name(), start)))
            .filter(
                export ->
                    export.every() != null
                        || !changes(export, self).equals(written.get(export.name())))
            .toList();
    if (due.isEmpty()) {
      return;
    }
    try {
      exporter.write(due);
    } catch (RuntimeException e) {
      due.forEach(export -> notBefore.put(export.name(), Instant.now().plus(AFTER_FAILURE)));
      failed(e);
      return;
    }
    Duration rest =
        Comparators.max(
            LEAST_REST, Duration.between(start, Instant.now()).multipliedBy(REST_PER_WORK));
    for (ExportSpec export : due) {
      Schedule every = export.every();
      written.put(export.name(), changes(export, self));
      notBefore.put(
          export.name(),
          every != null ? every.next(start, file.timezone()) : Instant.now().plus(rest));
    }
    activity.exported(List.of());
  }

  /** When the tables that an export may read were last written to. */
  private static Map<String, Instant> changes(ExportSpec export, Replica self) {
    return Maps.filterKeys(
        self.changedAt(), table -> export.table() == null || export.table().equals(table));
  }

  private void failed(RuntimeException failure) {
    if (bell.isStopping()) {
      return;
    }
    List<Problem> problems = Failure.problems(failure);
    metrics.failed(problems.get(0).kind());
    if (activity.exported(problems)) {
      problems.forEach(
          problem -> LOG.error("An export failed, and will be tried again: {}", problem));
      LOG.debug("Raised at", failure);
    }
  }

  void stop() {
    exporter.stop();
  }
}

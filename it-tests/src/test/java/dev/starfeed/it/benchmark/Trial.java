package dev.starfeed.it.benchmark;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Throwables;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;

/** One pass of a suite: what is asked of it, and the samples that it has given. */
final class Trial {
  interface Step {
    void run() throws Exception;
  }

  final Stage stage;
  final Sizes sizes;
  final int runs;
  private final Set<String> wanted;
  private final boolean rehearsal;
  private final Profiler profiler;
  private final ListMultimap<String, Sample> samples = ArrayListMultimap.create();
  private final Map<String, String> failures = new HashMap<>();

  /** The profiler may be null. */
  Trial(Stage stage, Sizes sizes, int runs, Set<String> wanted, Profiler profiler) {
    this(stage, sizes, runs, wanted, false, profiler);
  }

  private Trial(
      Stage stage,
      Sizes sizes,
      int runs,
      Set<String> wanted,
      boolean rehearsal,
      Profiler profiler) {
    this.stage = stage;
    this.sizes = sizes;
    this.runs = runs;
    this.wanted = wanted;
    this.rehearsal = rehearsal;
    this.profiler = profiler;
  }

  /** A tiny pass whose samples are thrown away. It takes each process through its start-up. */
  Trial rehearsal() {
    return new Trial(stage, Sizes.tiny(), 1, wanted, true, null);
  }

  boolean isRehearsal() {
    return rehearsal;
  }

  /** A series that has failed is not tried again. */
  boolean wants(String series) {
    return wanted.contains(series) && !failures.containsKey(series);
  }

  /** Times one run of a series, and keeps the sample only if the check then passes. */
  void measure(String series, Callable<Sample> run, Step check) {
    attempt(
        series,
        () -> {
          stage.settle();
          Sample sample = profiler == null ? run.call() : profiler.watch(series, run);
          check.run();
          record(series, sample);
        });
  }

  /** Takes a step if the series is wanted. A failure ends that series and no other. */
  void attempt(String series, Step step) {
    if (wants(series)) {
      try {
        step.run();
      } catch (Exception | AssertionError e) {
        fail(List.of(series), e);
      }
    }
  }

  /** After a failure in the set-up that the series share. Those that have all their runs stand. */
  void abandon(Throwable failure) {
    fail(wanted.stream().filter(series -> samples.get(series).size() < runs).toList(), failure);
  }

  void fail(List<String> series, Throwable failure) {
    System.err.printf("%s failed: %s", series, Throwables.getStackTraceAsString(failure));
    series.forEach(name -> failures.putIfAbsent(name, failure.toString()));
  }

  void record(String series, Sample sample) {
    samples.put(series, sample);
    if (!rehearsal) {
      System.out.printf(
          "  %-22s run %d  %8.3f s%s%s  %s%n",
          series,
          samples.get(series).size(),
          sample.seconds(),
          sample.count() == 0 ? "" : "  %,10.0f a second".formatted(sample.rate()),
          sample.batches() == 0 ? "" : "  %3d batch(es)".formatted(sample.batches()),
          sample.phases().entrySet().stream()
              .filter(phase -> phase.getValue() >= 0.005)
              .map(phase -> "%s %.2f".formatted(phase.getKey(), phase.getValue()))
              .collect(joining(", ")));
    }
  }

  Result result(Job job, String size) {
    String peer = job.peer() == null ? "" : job.peer().series();
    return new Result(
        job,
        size,
        List.copyOf(samples.get(job.id())),
        failures.containsKey(peer) ? List.of() : List.copyOf(samples.get(peer)),
        failures.containsKey(job.id()) || samples.get(job.id()).isEmpty(),
        failures.containsKey(peer));
  }
}

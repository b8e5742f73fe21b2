package dev.starfeed.it.benchmark;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** What one job measured. The two lists of samples are in the order of the runs. */
record Result(
    Job job,
    String size,
    List<Sample> ours,
    List<Sample> theirs,
    boolean failed,
    boolean peerFailed) {
  boolean compared() {
    return !failed && !theirs.isEmpty();
  }

  Spread figure() {
    return Spread.of(
        ours.stream().mapToDouble(job.measuresRate() ? Sample::rate : Sample::seconds));
  }

  Spread peerRate() {
    return Spread.of(theirs.stream().mapToDouble(Sample::rate));
  }

  /** Taken run by run, as the two sides of a run met the machine in the same state. */
  Spread ratio() {
    return Spread.of(
        IntStream.range(0, Math.min(ours.size(), theirs.size()))
            .mapToDouble(run -> ours.get(run).rate() / theirs.get(run).rate()));
  }

  Sample middleRun() {
    return ours.stream()
        .sorted(Comparator.comparingDouble(Sample::seconds))
        .toList()
        .get(ours.size() / 2);
  }

  long residentMb() {
    return ours.stream().mapToLong(Sample::residentMb).max().orElse(0);
  }

  /** The median decides. */
  String verdict() {
    if (failed || peerFailed) {
      return failed ? "failed" : "the peer failed";
    }
    if (job.target() == 0 || (job.measuresRate() && !compared())) {
      return "";
    }
    boolean met =
        job.measuresRate() ? ratio().median() >= job.target() : figure().median() < job.target();
    return met ? "met" : "missed";
  }
}

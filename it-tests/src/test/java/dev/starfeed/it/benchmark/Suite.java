package dev.starfeed.it.benchmark;

import java.util.List;

/** Jobs that share their set-up. */
interface Suite {
  String name();

  List<Job> jobs();

  /** The size of a job in words, for the results. */
  String size(Job job, Sizes sizes);

  /** Measures the series that the trial wants, as many times as it asks. */
  void run(Trial trial) throws Exception;
}

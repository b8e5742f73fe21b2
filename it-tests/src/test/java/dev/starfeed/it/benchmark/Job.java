package dev.starfeed.it.benchmark;

/**
 * One row of the results.
 *
 * @param id its name on the command line, and the name of Starfeed's series of samples
 * @param unit what the samples count, such as changes
 * @param peer what Starfeed is compared with, or null
 * @param target the least ratio of Starfeed's rate to the peer's; without a peer, the most seconds;
 *     0 for none
 */
record Job(String id, String title, String unit, Peer peer, double target) {
  /** A series that jobs are compared with. It may be another of Starfeed's own. */
  record Peer(String series, String title) {}

  static Job against(Peer peer, double ratio, String id, String title, String unit) {
    return new Job(id, title, unit, peer, ratio);
  }

  /** A job whose figure is a time and no rate. */
  static Job within(double seconds, String id, String title) {
    return new Job(id, title, "", null, seconds);
  }

  boolean measuresRate() {
    return !unit.isEmpty();
  }
}

package dev.starfeed.it.simulation;

import java.util.Random;

/** A fault that meets a job on Spark at a chosen moment. */
record Strike(Job job, Blow blow, Moment moment) {
  enum Blow {
    /** SIGKILL. The request that it was sending is lost with it. */
    KILL,
    /** SIGSTOP until a successor has committed. Only then does its request reach Spark. */
    FREEZE,
    /** The request reaches Spark, and the connection ends in place of the reply. */
    REPLY_LOST,
    CUT,
    SOURCE_CUT,
    /** SIGKILL of Spark's server, which then starts again. */
    SPARK_KILLED
  }

  enum Moment {
    ANYWHERE,
    /** At the statement that commits to the ledger. */
    AT_COMMIT,
    /** After that, and before any table's main has been moved on. */
    COMMITTED,
    /** Between one table's main being moved on and the next. */
    HALF_PUBLISHED
  }

  static Strike random(Random random) {
    return new Strike(
        random.nextInt(4) == 0 ? Job.RELOAD : Job.BATCHES,
        Blow.values()[random.nextInt(Blow.values().length)],
        random.nextBoolean()
            ? Moment.ANYWHERE
            : Moment.values()[random.nextInt(Moment.values().length)]);
  }
}

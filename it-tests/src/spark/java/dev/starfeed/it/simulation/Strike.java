package dev.starfeed.it.simulation;

import java.util.List;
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
    HALF_PUBLISHED,
    /** After a migration's commit, and before a table gets its new columns. */
    REPLACING
  }

  static Strike random(Random random) {
    Blow blow = Blow.values()[random.nextInt(Blow.values().length)];
    List<Moment> aimed = List.of(Moment.AT_COMMIT, Moment.COMMITTED, Moment.HALF_PUBLISHED);
    return random.nextBoolean()
        ? new Strike(Job.BATCHES, blow, aimed.get(random.nextInt(aimed.size())))
        : new Strike(random.nextBoolean() ? Job.RELOAD : Job.BATCHES, blow, Moment.ANYWHERE);
  }
}

package dev.starfeed.it.simulation;

import static dev.starfeed.it.simulation.Job.BATCHES;
import static dev.starfeed.it.simulation.Job.FIRST_LOAD;
import static dev.starfeed.it.simulation.Job.MIGRATION;
import static dev.starfeed.it.simulation.Job.RELOAD;
import static dev.starfeed.it.simulation.Strike.Blow.CUT;
import static dev.starfeed.it.simulation.Strike.Blow.FREEZE;
import static dev.starfeed.it.simulation.Strike.Blow.KILL;
import static dev.starfeed.it.simulation.Strike.Blow.REPLY_LOST;
import static dev.starfeed.it.simulation.Strike.Blow.SPARK_KILLED;
import static dev.starfeed.it.simulation.Strike.Moment.ANYWHERE;
import static dev.starfeed.it.simulation.Strike.Moment.AT_COMMIT;
import static dev.starfeed.it.simulation.Strike.Moment.COMMITTED;
import static dev.starfeed.it.simulation.Strike.Moment.HALF_PUBLISHED;
import static dev.starfeed.it.simulation.Strike.Moment.REPLACING;

import dev.starfeed.it.rig.LocalServer;
import dev.starfeed.it.spark.Lengthy;
import dev.starfeed.it.spark.SparkServer;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/**
 * The {@link Simulation}'s shop, model and auditor on Spark. A batch there takes seconds, so the
 * faults are few and aimed; {@code starfeed.simulation.faults} adds so many random ones.
 */
@Lengthy
class SparkSimulationTest {
  private static final List<List<Strike>> BY_EDITION =
      List.of(
          List.of(
              new Strike(FIRST_LOAD, KILL, AT_COMMIT),
              new Strike(FIRST_LOAD, KILL, HALF_PUBLISHED),
              new Strike(BATCHES, KILL, COMMITTED),
              new Strike(BATCHES, FREEZE, AT_COMMIT),
              new Strike(BATCHES, KILL, HALF_PUBLISHED),
              new Strike(BATCHES, REPLY_LOST, AT_COMMIT),
              new Strike(BATCHES, SPARK_KILLED, ANYWHERE),
              new Strike(BATCHES, FREEZE, HALF_PUBLISHED)),
          List.of(new Strike(MIGRATION, FREEZE, REPLACING), new Strike(RELOAD, CUT, ANYWHERE)),
          List.of(
              new Strike(MIGRATION, KILL, AT_COMMIT),
              new Strike(MIGRATION, KILL, ANYWHERE),
              new Strike(BATCHES, FREEZE, ANYWHERE)));

  @Test
  void theStarAndItsHistoryMatchTheModelWhateverGoesWrong() throws Exception {
    Random random = new Random(Simulation.SEED);
    try (SparkServer server = SparkServer.start();
        LocalServer source =
            LocalServer.start(
                "shared_buffers=16MB", "track_commit_timestamp=on", "deadlock_timeout=100ms");
        SparkRound round = new SparkRound(source, server, random)) {
      for (int edition = 0; edition <= Shop.LAST_EDITION; edition++) {
        round.edit(edition);
        BY_EDITION.get(edition).forEach(round::strike);
      }
      for (int i = 0; i < Simulation.FAULTS; i++) {
        round.strike(Strike.random(random));
      }
      round.settle(Shop.LAST_EDITION);
    }
  }
}

package dev.starfeed.it.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.rig.LocalServer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Loads a busy shop through one fault after another. The seed decides the writes, the faults and
 * their places; the operating system decides how threads interleave, so a seed replays only
 * roughly.
 *
 * <p>System properties: {@code starfeed.simulation.faults}, the least number to inject; {@code
 * starfeed.simulation.minutes}, after which no round begins; {@code starfeed.simulation.seed};
 * {@code starfeed.simulation.mount=true}, to fill a real file system, as root; and {@code
 * starfeed.reader}, without which the readers take turns.
 */
class SimulationTest {
  private static final int FAULTS = Integer.getInteger("starfeed.simulation.faults", 20);
  private static final int MINUTES = Integer.getInteger("starfeed.simulation.minutes", 600);
  private static final long SEED = Long.getLong("starfeed.simulation.seed", 1);
  private static final List<String> READERS = List.of("debezium", "pgoutput");

  @Test
  void theStarAndItsHistoryMatchTheModelWhateverGoesWrong() throws Exception {
    // Small, since each crash starts a server again.
    try (LocalServer source =
            LocalServer.start(
                "shared_buffers=16MB", "track_commit_timestamp=on", "deadlock_timeout=100ms");
        LocalServer warehouse = LocalServer.start("shared_buffers=32MB");
        Disk disk =
            Boolean.getBoolean("starfeed.simulation.mount")
                ? new MountedDisk(warehouse)
                : new FeignedDisk()) {
      Simulation simulation = new Simulation(source, warehouse, disk, SEED);
      try {
        Instant end = Instant.now().plus(Duration.ofMinutes(MINUTES));
        for (int round = 0;
            round < READERS.size() || (simulation.faults() < FAULTS && Instant.now().isBefore(end));
            round++) {
          Round.play(
              simulation,
              System.getProperty("starfeed.reader", READERS.get(round % READERS.size())),
              length(round));
          System.out.printf("Round %d ended after %d faults%n", round + 1, simulation.faults());
        }
      } finally {
        System.out.printf("Seed %d: %s%n", SEED, simulation);
      }
      assertThat(simulation.kinds()).containsExactly(Fault.values());
    }
  }

  /** A warehouse has only one first load, so a long run has many short lives. */
  private static Round.Length length(int round) {
    if (round < READERS.size()) {
      return new Round.Length(Shop.LAST_EDITION, 2, 3);
    }
    return round % 5 == 0 ? new Round.Length(Shop.LAST_EDITION, 4, 10) : new Round.Length(0, 5, 1);
  }
}

package dev.starfeed.it.simulation;

import dev.starfeed.it.rig.LocalServer;
import dev.starfeed.it.rig.Project;
import dev.starfeed.it.rig.Server;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * The {@link Simulation} on PostgreSQL. Without {@code starfeed.reader}, the readers take turns.
 */
class SimulationTest {
  private static final List<String> READERS = List.of("debezium", "pgoutput");

  @Test
  void theStarAndItsHistoryMatchTheModelWhateverGoesWrong() throws Exception {
    try (LocalServer source =
        LocalServer.start(
            "shared_buffers=16MB", "track_commit_timestamp=on", "deadlock_timeout=100ms")) {
      Simulation.run(
          new Origin.Factory() {
            @Override
            public Server sourceServer(Server warehouse) {
              return source;
            }

            @Override
            public Origin open(Project project, Tripwire tripwire, int round) throws IOException {
              String reader =
                  System.getProperty("starfeed.reader", READERS.get(round % READERS.size()));
              return new PostgresOrigin(source, project, tripwire, reader);
            }
          },
          READERS.size());
    }
  }
}

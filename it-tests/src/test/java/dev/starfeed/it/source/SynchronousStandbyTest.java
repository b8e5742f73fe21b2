package dev.starfeed.it.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.rig.Database;
import dev.starfeed.it.rig.LocalServer;
import dev.starfeed.it.rig.Project;
import dev.starfeed.it.rig.Running;
import dev.starfeed.it.rig.Server;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The source's commits never wait for Starfeed. */
class SynchronousStandbyTest {
  private static final String REFUSAL = "could become the source's synchronous standby";

  @Test
  void streamingIsRefusedAndEndsWhenTheSettingTakesStarfeedIn() {
    // With no standby at all, the test's own commits must not wait for one.
    try (LocalServer server = LocalServer.start("synchronous_commit=local");
        Project project = new Project(server, Server.shared())) {
      Database source = project.source();
      source.run("CREATE TABLE item (id int PRIMARY KEY)");
      project.pipeline("tables:\n  item: {from: item}\n");
      standbys(source, "*");
      assertThat(project.run("check").exits(2).out()).contains(REFUSAL, "in place of *");
      assertThat(project.run("run", "--once").exits(2).err()).contains(REFUSAL);
      assertThat(source.slots()).isEmpty();

      int rows = 0;
      for (String reader : List.of("debezium", "pgoutput")) {
        project.environment().put("READER", reader);
        standbys(source, "FIRST 1 (north, south)");
        Running daemon = project.start("run");
        for (int twice = 0; twice < 2; twice++) {
          source.run("INSERT INTO item VALUES (" + ++rows + ")");
          project.warehouse().await("SELECT count(*) FROM item", String.valueOf(rows));
        }
        standbys(source, "ANY 1 (north, \"StarFeed\")");
        daemon.awaitPrinted(REFUSAL);
        source.await("SELECT count(*) FROM pg_stat_replication", "0");
        daemon.stop();
        assertThat(project.run("run", "--once").exits(2).err()).contains(REFUSAL);
      }

      project.environment().put("SHOP_URL", source.url() + "?application_name=loader");
      source.run("INSERT INTO item VALUES (0)");
      project.run("run", "--once").succeeds();
      assertThat(project.warehouse().value("SELECT count(*) FROM item")).isEqualTo("5");
    }
  }

  private static void standbys(Database source, String names) {
    source.run(
        "ALTER SYSTEM SET synchronous_standby_names = '" + names + "'; SELECT pg_reload_conf()");
    source.await("SHOW synchronous_standby_names", names);
  }
}

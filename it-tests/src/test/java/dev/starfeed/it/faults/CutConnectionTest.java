package dev.starfeed.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.rig.Project;
import dev.starfeed.it.rig.Running;
import org.junit.jupiter.api.Test;

/** An outage is an everyday event, and reads like one. */
class CutConnectionTest {
  @Test
  void theDaemonGoesOnAndPrintsNoStackTrace() {
    try (Project project = Club.found(new Project())) {
      Club.load(project, 1);
      Running daemon = project.start("run");
      for (int tier = 2; tier <= 3; tier++) {
        Club.move(project, tier);
        project.warehouse().await("SELECT max(tier) FROM dim_member", Integer.toString(tier));
        project
            .source()
            .run(
                """
                SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
                WHERE datname = current_database() AND application_name = 'starfeed'
                """);
      }
      assertThat(daemon.stop().succeeds().err()).contains("Cannot reach").doesNotContain("\tat ");
      assertThat(Club.history(project.warehouse())).isEqualTo("1 2 3");
    }
  }
}

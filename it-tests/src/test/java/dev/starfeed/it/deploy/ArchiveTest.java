package dev.starfeed.it.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.rig.Checkout;
import dev.starfeed.it.rig.Needs;
import dev.starfeed.it.rig.Project;
import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ArchiveTest {
  @AutoClose private final Project project = new Project();

  @Test
  void loadsAStarOutsideTheCheckout() throws IOException {
    Image image = new Image(project);
    Deploy.openShopWithPipeline(project);
    // Like a Java that comes without a class archive, on which the launcher must not save one.
    project.environment().merge("STARFEED_JAVA_OPTS", " -Xshare:off", String::concat);

    image.start("run", "--once").await().succeeds();
    Deploy.trade(project);
    image.start("run", "--once").await().succeeds();

    assertThat(project.warehouse().value("SELECT count(*), sum(quantity) FROM fact_sales"))
        .isEqualTo(project.source().value("SELECT count(*), sum(quantity) FROM order_lines"));
  }

  @Test
  void holdsNothingOfSpark() {
    assertThat(Deploy.run(project, "tar", "-tzf", Needs.archive().toString()))
        .contains("/lib/loader-")
        .doesNotContainPattern(Checkout.OF_SPARK);
  }

  @Test
  void theImagesHeapFollowsTheMemoryLimit() throws IOException {
    Image image = new Image(project);
    project.environment().put("JAVA_TOOL_OPTIONS", "-XX:MaxRAM=2000m -XX:+PrintCommandLineFlags");

    assertThat(image.start("--version").await().succeeds().out())
        .contains("-XX:MaxHeapSize=" + (1200 << 20))
        .containsPattern("Starfeed \\d");
  }
}

package dev.starfeed.it.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.starfeed.it.rig.Project;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ComposeTest {
  @AutoClose private final Project project = new Project();

  @Test
  void composeAcceptsTheFile() {
    assertThat(
            Deploy.run(
                    project,
                    "docker-compose",
                    "-f",
                    Deploy.path("compose/compose.yaml").toString(),
                    "config",
                    "--services")
                .lines())
        .contains("shop", "warehouse", "starfeed", "prometheus", "grafana");
  }

  @Test
  void portsAreOnLoopback() throws IOException {
    assertThat(ofAllServices("ports")).isNotEmpty().allMatch(port -> port.startsWith("127.0.0.1:"));
  }

  // Docker would mount an empty folder in place of a missing file.
  @Test
  void mountedFilesExist() throws IOException {
    assertThat(ofAllServices("volumes"))
        .filteredOn(volume -> volume.startsWith("."))
        .isNotEmpty()
        .allSatisfy(
            volume ->
                assertThat(Deploy.path("compose/" + volume.substring(0, volume.indexOf(':'))))
                    .exists());
  }

  private static List<String> ofAllServices(String key) throws IOException {
    return Deploy.tree("compose/compose.yaml").path("services").findValues(key).stream()
        .flatMap(JsonNode::valueStream)
        .map(JsonNode::asText)
        .toList();
  }
}

package dev.starfeed.it.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.Resources;
import dev.starfeed.it.rig.Project;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class AlertsTest {
  @AutoClose private final Project project = new Project();

  @Test
  void promtoolPassesTheRulesAndTheirCases() throws IOException {
    Deploy.run(
        project,
        "promtool",
        "check",
        "rules",
        "--lint-fatal",
        Deploy.writeRules(project).toString());
    project.write("cases.yaml", cases());
    Deploy.run(project, "promtool", "test", "rules", "cases.yaml");
  }

  @Test
  void eachAlertHasACaseThatFiresAndOneThatDoesNot() throws IOException {
    List<JsonNode> cases = Deploy.YAML.readTree(cases()).findParents("alertname");
    assertThat(alerts())
        .allSatisfy(
            alert ->
                assertThat(cases)
                    .filteredOn(each -> each.path("alertname").asText().equals(alert))
                    .extracting(each -> each.path("exp_alerts").isEmpty())
                    .contains(true, false));
  }

  @Test
  void eachAlertHasItsRemedyInTheManual() throws IOException {
    assertThat(
            Pattern.compile("(?m)^\\| `(Starfeed\\w+)` \\|[^|]+\\|[^|]+\\| \\w[^|]+\\|$")
                .matcher(Deploy.text("../docs/metrics.md"))
                .results()
                .map(row -> row.group(1)))
        .isNotEmpty()
        .containsExactlyElementsOf(alerts());
  }

  private static List<String> alerts() throws IOException {
    return Deploy.tree("monitoring/alerts.yaml").findValuesAsText("alert");
  }

  private static String cases() throws IOException {
    return Resources.toString(
        Resources.getResource("deploy/alerts-test.yaml"), StandardCharsets.UTF_8);
  }
}

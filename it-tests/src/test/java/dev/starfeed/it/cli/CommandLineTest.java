package dev.starfeed.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.starfeed.it.rig.Project;
import dev.starfeed.it.rig.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CommandLineTest {
  @AutoClose private final Project project = new Project();

  @BeforeEach
  void makeAShop() {
    project
        .source()
        .run(
            "CREATE TABLE area (id int PRIMARY KEY, name text); INSERT INTO area VALUES (1,"
                + " 'north'), (20, NULL)");
    project.pipeline("timezone: Asia/Tokyo\ntables: {area: {from: area}}\n");
  }

  @Test
  void sqlPrintsATableFromTheStarsSchemaInThePipelinesZone() {
    project.run("run", "--once").succeeds();
    assertThat(
            project
                .run(
                    "sql",
                    "SELECT id, name, timestamptz '2025-01-01 00:00Z' AS at, E'a\\n"
                        + "b' AS note FROM area ORDER BY id")
                .succeeds()
                .out())
        .isEqualTo(
            """
            id  name   at                      note
            --  -----  ----------------------  ----
             1  north  2025-01-01 09:00:00+09  a\\nb
            20  NULL   2025-01-01 09:00:00+09  a\\nb
            (2 rows)
            """);
  }

  @Test
  void sqlPrintsJsonWithExactValues() {
    assertThat(
            project
                .run(
                    "sql",
                    "--json",
                    "SELECT 12345678901234567890.10 a, 'NaN'::float8 a, true b, NULL c, '{\"k\":"
                        + " [1]}'::jsonb d, 'é\"' e")
                .succeeds()
                .out())
        .isEqualTo(
            """
            [
            {"a": 12345678901234567890.10, "a_2": "NaN", "b": true, "c": null, "d": {"k": [1]}, "e": "é\\""}
            ]
            """);
    assertThat(project.run("sql", "--json", "SELECT 1 WHERE false").succeeds().out())
        .isEqualTo("[]\n");
  }

  @Test
  void sqlStreamsAResultLargerThanItsHeap() {
    project.environment().put("_JAVA_OPTIONS", "-Xmx48m");
    assertThat(
            project
                .fork("sql", "SELECT repeat('x', 60) FROM generate_series(1, 700000)")
                .await()
                .succeeds()
                .out())
        .endsWith("(700,000 rows)\n");
  }

  @Test
  void sqlCommitsAllOfItsStatementsOrNone() {
    project.run("sql", "CREATE TABLE public.t (a int); INSERT INTO t VALUES (1)").succeeds();
    project.run("sql", "INSERT INTO t VALUES (2); SELECT 1 / 0").exits(1);
    project.run("sql", "VACUUM t").succeeds();
    assertThat(project.warehouse().run("TABLE t")).containsExactly("1");
    assertThat(project.run("sql", "SELECT b FROM t").exits(2).err())
        .contains("\"b\" does not exist", "character 8");
  }

  @Test
  void aStopCancelsAQuery() {
    Running query = project.start("sql", "SELECT pg_sleep(200)");
    project
        .warehouse()
        .await(
            "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname ="
                + " current_database()",
            "1");
    assertThat(query.stop().exits(1).err()).contains("Stopped");
  }

  @Test
  void aWrongCallExitsWithTwoAndEchoesNoPassword() {
    assertThat(project.run().exits(2).err()).contains("Usage");
    assertThat(project.run("relaod").exits(2).err()).contains("starfeed reload");
    assertThat(project.run("run", project.source().url()).exits(2).err())
        .contains("starfeed run --help");
    assertThat(project.run("run", "-f", "none.yaml").exits(2).err())
        .contains("no pipeline file", "none.yaml")
        .doesNotContain("\tat ");
  }

  @Test
  void logsAreJsonOnRequest() throws IOException {
    project.environment().put("STARFEED_LOG_FORMAT", "json");
    JsonNode line =
        new ObjectMapper()
            .readTree(
                project
                    .run("reload", "aera")
                    .exits(2)
                    .err()
                    .lines()
                    .reduce((a, b) -> b)
                    .orElseThrow());
    assertThat(line.get("level").asText()).isEqualTo("ERROR");
    assertThat(line.get("message").asText()).contains("aera");
  }

  @Test
  void verifyExitsWithOneWhileADifferenceRemains() throws IOException {
    project.run("run", "--once").succeeds();
    project.warehouse().run("DELETE FROM area WHERE id = 20");
    assertThat(project.run("verify").exits(1).out()).contains("area", "20");
    assertThat(
            new ObjectMapper()
                .readTree(project.run("verify", "--json").exits(1).out())
                .at("/remaining/0/table")
                .asText())
        .isEqualTo("area");
    project.run("verify", "--repair").succeeds();
    project.run("verify").succeeds();
  }

  @Test
  void planChangesNothing() {
    assertThat(project.run("plan").succeeds().out()).contains("area");
    assertThat(project.run("plan", "--sql").succeeds().out()).contains("MERGE INTO");
    assertThat(project.source().slots()).isEmpty();
    assertThat(project.warehouse().run("SELECT nspname FROM pg_namespace WHERE nspname LIKE 'dw%'"))
        .isEmpty();
  }

  @Test
  void everyCommandHasExamplesCompletionAndAPlaceInTheManual() throws IOException {
    List<String> commands =
        Pattern.compile("(?m)^  ([a-z]+)  +[A-Z]")
            .matcher(project.run("--help").succeeds().out())
            .results()
            .map(found -> found.group(1))
            .toList();
    assertThat(commands).contains("run", "demo");
    for (String command : commands) {
      assertThat(project.run(command, "--help").succeeds().out()).contains("Examples:");
      assertThat(project.run("completion").succeeds().out())
          .contains("_picocli_starfeed_" + command);
      assertThat(Files.readString(Project.ROOT.resolve("docs/commands.md")))
          .contains("| `" + command);
    }
  }
}

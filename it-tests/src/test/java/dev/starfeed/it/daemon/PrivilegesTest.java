package dev.starfeed.it.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.starfeed.it.rig.Database;
import dev.starfeed.it.rig.Project;
import dev.starfeed.it.rig.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Roles that are no superusers, in databases that grant nothing to the public. */
class PrivilegesTest {
  private static final Pattern SQL_BLOCK = Pattern.compile("(?s)```sql\n(.*?)```");

  private final Project project = Shop.in(new Project());
  private final Database source = project.source();
  private final Database warehouse = project.warehouse();
  private final String reader = "reader_of_" + source.name();
  private final String writer = "writer_of_" + warehouse.name();

  @BeforeEach
  void closeTheDoors() {
    for (Database database : List.of(source, warehouse)) {
      database.run(
          "REVOKE ALL ON DATABASE "
              + database.name()
              + " FROM PUBLIC; REVOKE ALL ON SCHEMA public FROM PUBLIC");
    }
    project.environment().put("SHOP_URL", source.url(reader, "change-me"));
    project.environment().put("WAREHOUSE_URL", warehouse.url(writer, "change-me"));
  }

  @AfterEach
  void close() {
    project.close();
  }

  @ParameterizedTest
  @CsvSource({"0, 'publication: cdc'", "1, ''"})
  void whatTheManualGrantsIsEnoughForEveryCommand(int recipe, String setting) throws IOException {
    List<String> blocks =
        SQL_BLOCK
            .matcher(Files.readString(Project.ROOT.resolve("docs/privileges.md")))
            .results()
            .map(block -> block.group(1))
            .toList();
    source.run(
        blocks
            .get(recipe)
            .replace("starfeed_reader", reader)
            .replace("DATABASE shop", "DATABASE " + source.name()));
    warehouse.run(
        blocks
            .get(2)
            .replace("starfeed_writer", writer)
            .replace("DATABASE warehouse", "DATABASE " + warehouse.name()));
    source.run(
        "CREATE TYPE mood AS ENUM ('calm'); ALTER TABLE customers ADD mood mood DEFAULT 'calm'");
    project.pipeline(
        """
        sources:
          shop: {type: postgres, url: "${SHOP_URL}", reader: "${READER}", %s}
        """
                .formatted(setting)
            + Shop.STAR.replace("name FROM", "name, mood FROM"));

    project.run("check").succeeds();
    assertThat(source.slots()).isEmpty();
    assertThat(
            warehouse.run(
                "SELECT relname FROM pg_class WHERE relnamespace::regnamespace::text LIKE 'dw%'"))
        .isEmpty();

    Running daemon = project.start("run");
    Client client = Shop.following(daemon);
    Shop.assertLoads(project, "c");
    assertThat(project.run("reload").succeeds().err()).contains("Handed to the daemon");
    project.run("verify").succeeds();
    project.run("check").succeeds();
    client.awaitMetric(3, "starfeed_table_rows", "fact_orders");
    assertThat(client.metric("starfeed_source_retained_bytes")).isNotNegative();
    daemon.stop().succeeds();
    project.run("status").succeeds();
    project.run("destroy").succeeds();
    assertThat(source.slots()).isEmpty();
  }

  @Test
  void checkListsTheProblemsOfBothServersWithSqlThatFixesThem() {
    assertThat(project.run("check").exits(2).out()).contains(reader, writer, "2 problems");
    for (Map.Entry<String, Database> role : Map.of(reader, source, writer, warehouse).entrySet()) {
      role.getValue()
          .run(
              "CREATE ROLE %1$s LOGIN PASSWORD 'change-me'; GRANT CONNECT ON DATABASE %2$s TO %1$s; GRANT USAGE ON SCHEMA public TO %1$s"
                  .formatted(role.getKey(), role.getValue().name()));
    }
    warehouse.run(
        "REVOKE USAGE ON LANGUAGE plpgsql FROM PUBLIC; REVOKE EXECUTE ON FUNCTION pg_control_system"
            + " FROM PUBLIC");
    assertThat(project.run("check").exits(2).out())
        .contains(
            "LANGUAGE plpgsql",
            "FUNCTION pg_control_system",
            "REPLICATION",
            "GRANT CREATE ON DATABASE",
            "GRANT TEMPORARY",
            "CREATE SCHEMA dw_starfeed");

    // The tables can be looked at only once the warehouse lets the selects be tried.
    applyRemedies();
    applyRemedies();

    project.run("check").succeeds();
    project.run("run", "--once").succeeds();
  }

  @ParameterizedTest
  @CsvSource({"postgres, full", "jdbc, incremental", "jdbc, full"})
  void aTableThatMayNotBeReadIsNamedWhereNoLogIsFollowed(String type, String mode) {
    source.run(
        """
        CREATE ROLE %1$s LOGIN PASSWORD 'change-me'; GRANT CONNECT ON DATABASE %2$s TO %1$s;
        GRANT USAGE ON SCHEMA public TO %1$s; GRANT SELECT ON customers TO %1$s
        """
            .formatted(reader, source.name()));
    project.environment().put("WAREHOUSE_URL", warehouse.url());
    project.pipeline(
        "sources:\n  shop: {type: %s, url: '${SHOP_URL}'}\nmode: %s\n".formatted(type, mode)
            + Shop.STAR);
    assertThat(project.run("check").exits(2).out()).contains("public.orders", "1 problem");
    source.run("GRANT SELECT ON orders TO " + reader);
    project.run("check").succeeds();
    project.run("run", "--once").succeeds();
  }

  private void applyRemedies() {
    for (JsonNode problem : Client.json(project.run("check", "--json").out()).get("problems")) {
      String remedy = problem.get("remedy").asText();
      (remedy.contains(writer) ? warehouse : source)
          .run(remedy.replaceFirst(".*?[Rr]un (.*;).*", "$1"));
    }
  }
}

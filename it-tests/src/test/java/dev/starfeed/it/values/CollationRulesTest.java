package dev.starfeed.it.values;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.starfeed.it.rig.Database;
import dev.starfeed.it.rig.LocalServer;
import dev.starfeed.it.rig.Project;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** ICU collations with rules, which came with PostgreSQL 16. The bundled server is later. */
class CollationRulesTest {
  private static final String RANKED =
      "SELECT id, rank() OVER (ORDER BY id) AS place, nick = 'w' AS same FROM word";

  private static LocalServer server;

  @BeforeAll
  static void start() {
    server = LocalServer.bundled();
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  private static Database source(Project project) {
    Database source =
        server.createDatabase(
            "tailored",
            "TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C' LOCALE_PROVIDER icu ICU_LOCALE 'und'"
                + " ICU_RULES '&c < a'");
    source.run(
        """
        CREATE COLLATION vw (provider = icu, locale = 'und', rules = '&v = w', deterministic = false);
        CREATE TABLE word (id text PRIMARY KEY, nick text COLLATE vw);
        INSERT INTO word VALUES ('a', 'v'), ('b', 'w'), ('c', 'x')
        """);
    project.environment().put("SHOP_URL", source.url());
    return source;
  }

  @Test
  void rulesAreCarriedOver() {
    try (Project project = new Project();
        Database source = source(project);
        Database warehouse =
            server.createDatabase(
                "untailored",
                "TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C' LOCALE_PROVIDER icu ICU_LOCALE"
                    + " 'und'")) {
      project.environment().put("WAREHOUSE_URL", warehouse.url());
      project.pipeline("tables:\n  ranked: {select: \"" + RANKED + "\", key: [id]}\n");
      project.run("run", "--once").succeeds();
      source.run("INSERT INTO word VALUES ('d', 'v')");
      project.run("run", "--once").succeeds();
      assertThat(warehouse.run("TABLE dw.ranked ORDER BY id"))
          .containsExactly("b|1|t", "c|2|f", "a|3|t", "d|4|t");
    }
  }

  @Test
  void aWarehouseThatTakesNoRulesRefusesWhatTheyDecide() {
    try (Project project = new Project();
        Database source = source(project)) {
      assumeTrue(project.warehouse().value("SHOW server_version_num").startsWith("15"));
      project.pipeline(
          """
          tables:
            copied: {from: word}
            found: {select: "SELECT upper(id) FROM word WHERE id = 'a'"}
            least: {select: "SELECT min(id) FROM word"}
            matched: {select: "SELECT id FROM word WHERE nick = 'w'"}
          """);
      assertThat(project.run("run", "--once").exits(2).printed())
          .contains("least", "matched", "rules", "PostgreSQL 16")
          .doesNotContain("copied", "found");
      assertThat(source.run("SELECT min(id) FROM word")).containsExactly("b");
    }
  }
}

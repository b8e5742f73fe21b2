package dev.starfeed.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.rig.Project;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ProfileTest {
  private final Project project = new Project();

  @BeforeEach
  void seed() {
    project
        .source()
        .run(
            """
            CREATE TYPE mood AS ENUM ('sad', 'glad');
            CREATE TABLE price (id int PRIMARY KEY, day date, usd numeric, ok boolean, mood mood, doc json) PARTITION BY HASH (id);
            CREATE TABLE price_all PARTITION OF price FOR VALUES WITH (MODULUS 1, REMAINDER 0);
            INSERT INTO price VALUES (1, '2024-01-02', 9, true, 'sad', '{}'), (2, '2024-01-02', 10.5, NULL, NULL, '{}'),
              (3, '2024-01-05', NULL, false, 'glad', NULL)
            """);
  }

  @AfterEach
  void close() {
    project.close();
  }

  @Test
  void aSourceTableIsProfiledBeforeAnyModelAndLeavesNothing() {
    project.pipeline("");
    assertThat(
            project
                .run("profile", "price", "--key", "day")
                .succeeds()
                .out()
                .replaceAll(" +", " ")
                .lines()
                .map(String::strip))
        .contains(
            "shop.public.price: 3 rows",
            "Key (day): 1 duplicate key",
            "(2024-01-02): 2 rows",
            "day date 0 2 2024-01-02 2024-01-05",
            "usd numeric 1 2 9 10.5",
            "ok boolean 1 2 false true",
            "mood mood 1 2 - -",
            "doc json 1 1 - -");
    assertThat(project.source().slots()).isEmpty();
    assertThat(project.warehouse().run("SELECT FROM pg_namespace WHERE nspname ~ '^dw'")).isEmpty();
    assertThat(project.run("profile", "prcie").exits(2).err()).contains("Did you mean price?");
    assertThat(project.run("profile", "price", "--key", "dya").exits(2).err()).contains("day");
  }

  @Test
  void aTargetIsFoundByItsNameOrInItsSchema() {
    project.pipeline(
        """
        sources:
          erp: {type: jdbc, url: "${SHOP_URL}"}
        tables:
          price: {select: "SELECT id FROM price WHERE id > 1", key: [id]}
          days: {select: "SELECT DISTINCT day FROM price WHERE id > 9", key: [day]}
        """);
    project.run("run", "--once").succeeds();
    assertThat(project.run("profile", "price").out()).contains("erp.public.price: 3 rows");
    assertThat(project.run("profile", "dw.price").out()).contains("2 rows", "0 duplicate keys");
    assertThat(project.run("profile", "days", "--json").succeeds().out().replaceAll("\\s", ""))
        .contains("\"rows\":0", "\"duplicate_keys\":0", "\"type\":\"date\"");
  }
}

package dev.starfeed.it.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.starfeed.it.rig.Project;
import dev.starfeed.it.rig.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class InitTest {
  @AutoClose private final Project project = new Project();

  @Test
  void writesAStarThatRunsAsItIs() throws IOException {
    project
        .source()
        .run(
            """
            CREATE TABLE region (id int PRIMARY KEY, name text);
            CREATE TABLE "user" (id int PRIMARY KEY, region_id int REFERENCES region, boss_id int REFERENCES "user",
                                 name text, password_hash text, is_deleted boolean, created_at timestamptz);
            CREATE SCHEMA stock;
            CREATE TABLE stock."Item: #1" (maker text, "No" int, "a ${b}" text, PRIMARY KEY ("No", maker));
            CREATE TABLE orders (id int PRIMARY KEY, buyer_id int REFERENCES "user", ordered_at timestamptz);
            CREATE TABLE line (id int PRIMARY KEY, order_id int REFERENCES orders, maker text, "null" int,
                               FOREIGN KEY (maker, "null") REFERENCES stock."Item: #1" (maker, "No"));
            CREATE TABLE note (body text);
            ALTER TABLE note REPLICA IDENTITY FULL;
            CREATE TABLE log (body text);
            CREATE TABLE late (id int PRIMARY KEY DEFERRABLE);
            INSERT INTO region VALUES (1, 'north');
            INSERT INTO "user" VALUES (1, 1, NULL, 'Ada', 'x', false, now());
            INSERT INTO stock."Item: #1" VALUES ('acme', 7, 'anvil');
            INSERT INTO orders VALUES (1, 1, '2025-03-04 12:00Z');
            INSERT INTO line VALUES (1, 1, 'acme', 7);
            INSERT INTO note VALUES ('twice'), ('twice');
            """);
    assertThat(project.run("init", project.source().url()).succeeds().out())
        .contains("2 facts, 3 dimensions, 1 copied table", "Left out 2 tables");
    assertThat(Files.readString(project.folder().resolve("starfeed.yaml")))
        .contains("${SHOP_URL}", "ALTER TABLE log REPLICA IDENTITY FULL", "Left out late")
        .doesNotContain(Server.shared().password(), "u.password_hash");
    project.run("run", "--once").succeeds();
    assertThat(
            project
                .run(
                    "sql",
                    "--json",
                    """
                    SELECT u.name, region_name, "a ${b}" AS item, d.date, (SELECT count(*) FROM note) AS notes
                    FROM fact_line f JOIN dim_user u ON u.user_key = f.buyer_key JOIN "dim_Item: #1" USING ("Item: #1_key")
                    JOIN dim_date d ON d.date_key = f.ordered_date_key
                    """)
                .succeeds()
                .out())
        .contains(
            "{\"name\": \"Ada\", \"region_name\": \"north\", \"item\": \"anvil\", \"date\":"
                + " \"2025-03-04\", \"notes\": 2}");
  }

  @Test
  void overwritesNothing() {
    project.write("starfeed.yaml", "mine");
    assertThat(project.run("init", project.source().url()).exits(2).err())
        .contains("overwrites nothing");
    assertThat(project.folder().resolve("starfeed.yaml")).hasContent("mine");
  }

  @Test
  void writesNoFileForASourceWithNothingToCapture() {
    project.source().run("CREATE TABLE log (body text)");
    assertThat(project.run("init", project.source().url()).exits(2).err())
        .contains("REPLICA IDENTITY FULL");
    assertThat(project.folder().resolve("starfeed.yaml")).doesNotExist();
  }

  @Test
  void loadsPagila() {
    Path pagila = Project.ROOT.resolveSibling("shared/data/pagila");
    assumeTrue(Files.isDirectory(pagila), "Pagila is not beside the checkout");
    project.source().run(pagila.resolve("pagila-schema.sql"));
    project.source().run(pagila.resolve("pagila-data.sql"));
    project.run("init", project.source().url()).succeeds();
    project.run("run", "--once").succeeds();
    String revenue =
        project
            .source()
            .value(
                "SELECT sum(amount) FROM payment JOIN customer USING (customer_id) JOIN address"
                    + " USING (address_id) JOIN city USING (city_id) JOIN country USING"
                    + " (country_id) WHERE country = 'India'");
    assertThat(
            project
                .run(
                    "sql",
                    "SELECT sum(amount) FROM fact_payment JOIN dim_customer USING (customer_key)"
                        + " WHERE country = 'India'")
                .succeeds()
                .out())
        .contains(revenue);
  }
}

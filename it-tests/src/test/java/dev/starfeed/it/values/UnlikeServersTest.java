package dev.starfeed.it.values;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.rig.Database;
import dev.starfeed.it.rig.Project;
import dev.starfeed.it.rig.Server;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * A source and a warehouse that differ in their users' rights, their types and their collations.
 */
class UnlikeServersTest {
  @Test
  void typesThatTheWarehouseLacksArriveAsTextUntilItHasThem() {
    try (Project project = new Project()) {
      Database warehouse = project.warehouse();
      // This user may create no extension.
      warehouse.run(
          """
          CREATE ROLE modest LOGIN PASSWORD 'modest-secret';
          CREATE SCHEMA dw AUTHORIZATION modest; CREATE SCHEMA dw_starfeed AUTHORIZATION modest
          """);
      project.environment().put("WAREHOUSE_URL", warehouse.url("modest", "modest-secret"));
      project
          .source()
          .run(
              """
              CREATE EXTENSION hstore; CREATE EXTENSION ltree;
              CREATE TABLE item (id ltree PRIMARY KEY, tags hstore, paths ltree[]);
              INSERT INTO item VALUES ('a.b', 'k=>1', '{a.b,NULL}')
              """);
      project.pipeline("dimensions:\n  dim_item: {from: item, history: all}\n");
      String history =
          "SELECT id, tags, paths, pg_typeof(tags) FROM dim_item WHERE item_key <> -1 ORDER BY"
              + " valid_from";
      project.run("run", "--once").succeeds();
      project.source().run("UPDATE item SET tags = 'k=>2'");
      project.run("run", "--once").succeeds();
      assertThat(warehouse.run(history))
          .containsExactly("a.b|\"k\"=>\"1\"|{a.b,NULL}|text", "a.b|\"k\"=>\"2\"|{a.b,NULL}|text");

      warehouse.run("CREATE EXTENSION hstore SCHEMA public; CREATE EXTENSION ltree SCHEMA public");
      project.source().run("UPDATE item SET tags = 'k=>3'");
      project.run("run", "--once").succeeds();
      assertThat(
              warehouse.run(
                  "SELECT tags -> 'k', nlevel(id) FROM dim_item WHERE item_key <> -1 ORDER BY"
                      + " valid_from"))
          .containsExactly("1|2", "2|2", "3|2");
    }
  }

  @Test
  void aTypeThatArrivesAsTextIsNeverComparedAsText() {
    try (Project project = new Project()) {
      Database warehouse = project.warehouse();
      // This user may not use the schema that has the extension.
      warehouse.run(
          """
          CREATE ROLE outsider LOGIN PASSWORD 'outsider-secret';
          CREATE SCHEMA dw AUTHORIZATION outsider; CREATE SCHEMA dw_starfeed AUTHORIZATION outsider;
          CREATE SCHEMA closed; CREATE EXTENSION citext SCHEMA closed
          """);
      project.environment().put("WAREHOUSE_URL", warehouse.url("outsider", "outsider-secret"));
      project
          .source()
          .run(
              """
              CREATE EXTENSION citext;
              CREATE TABLE person (email citext PRIMARY KEY, age int);
              INSERT INTO person VALUES ('Ann', 30)
              """);
      String carried =
          """
          tables:
            people: {from: person}
            plain: {select: "SELECT email::text = 'ann' AS same FROM person WHERE email IS NOT NULL"}
          """;
      String compared =
          """
            filtered: {select: "SELECT age FROM person WHERE email = 'ann'"}
            grouped: {select: "SELECT DISTINCT email FROM people"}
          dimensions:
            dim_person: {from: person}
          """;
      project.pipeline(carried + compared);
      assertThat(project.run("run", "--once").exits(2).printed())
          .contains(
              "filtered", "grouped", "dim_person", "email", "CREATE EXTENSION citext", "USAGE")
          .doesNotContain("tables.people", "tables.plain");

      project.pipeline(carried);
      project.run("run", "--once").succeeds();
      assertThat(warehouse.run("SELECT * FROM people, plain")).containsExactly("Ann|30|f");

      warehouse.run("GRANT USAGE ON SCHEMA closed TO outsider");
      project.pipeline(carried + compared);
      project.run("run", "--once").succeeds();
      assertThat(warehouse.run("TABLE filtered")).containsExactly("30");
    }
  }

  @Test
  void rowSecurityNeverHidesRowsFromACopy() {
    try (Project project = new Project()) {
      Database source = project.source();
      source.run(
          """
          CREATE ROLE tenant LOGIN REPLICATION PASSWORD 'tenant-secret';
          GRANT CREATE ON DATABASE %s TO tenant;
          CREATE TABLE item (id int PRIMARY KEY);
          INSERT INTO item VALUES (1), (2);
          ALTER TABLE item OWNER TO tenant, ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
          CREATE POLICY few ON item USING (id = 1)
          """
              .formatted(source.name()));
      project.environment().put("SHOP_URL", source.url("tenant", "tenant-secret"));
      project.pipeline("tables:\n  item: {from: item}\n");
      assertThat(project.run("run", "--once").exits(2).printed()).contains("item", "BYPASSRLS");

      source.run("ALTER ROLE tenant BYPASSRLS");
      project.run("run", "--once").succeeds();
      source.run("INSERT INTO item VALUES (3)");
      project.run("run", "--once").succeeds();
      assertThat(project.warehouse().sortedRows("TABLE item")).containsExactly("1", "2", "3");
    }
  }

  @Test
  void twoSourcesKeepTheirOwnCollationsEncodingsAndTypes() {
    try (Database swedish =
            Server.shared()
                .createDatabase(
                    "swedish",
                    "TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C' LOCALE_PROVIDER icu ICU_LOCALE"
                        + " 'sv'");
        Project project = new Project()) {
      String table =
          """
          CREATE TYPE hue AS ENUM (%s);
          CREATE TABLE word (id text PRIMARY KEY, hue hue);
          INSERT INTO word VALUES ('a', 'red'), ('B', 'teal'), ('ä', 'red')
          """;
      swedish.run(table.formatted("'red', 'teal'"));
      project.source().run(table.formatted("'teal', 'red'"));
      project.environment().put("SWEDISH_URL", swedish.url());
      String ranked =
          "SELECT id, rank() OVER (ORDER BY id) AS place, upper(id) AS big, id < 'b' AS early, hue"
              + " < 'teal' AS warm FROM ";
      project.pipeline(
          """
          sources:
            shop: {type: postgres, url: "${SHOP_URL}"}
            north: {type: postgres, url: "${SWEDISH_URL}"}
          tables:
            here: {select: "%1$s shop.word", key: [id]}
            there: {select: "%1$s north.word", key: [id]}
            shared: {select: "SELECT id, n.hue FROM shop.word s JOIN north.word n USING (id)", key: [id]}
          """
              .formatted(ranked));
      for (String change :
          List.of(
              "SELECT",
              "INSERT INTO word VALUES ('Ö', 'teal'), ('z', 'red'); DELETE FROM word WHERE id ="
                  + " 'a'")) {
        swedish.run(change);
        project.source().run(change);
        project.run("run", "--once").succeeds();
        assertThat(project.warehouse().sortedRows("TABLE here"))
            .isEqualTo(project.source().sortedRows(ranked + "word"));
        assertThat(project.warehouse().sortedRows("TABLE there"))
            .isEqualTo(swedish.sortedRows(ranked + "word"));
        assertThat(project.warehouse().sortedRows("TABLE shared"))
            .isEqualTo(swedish.sortedRows("TABLE word"));
      }
    }
  }
}

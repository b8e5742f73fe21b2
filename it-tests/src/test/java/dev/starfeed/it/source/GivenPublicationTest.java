package dev.starfeed.it.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.rig.Database;
import dev.starfeed.it.rig.Project;
import dev.starfeed.it.rig.Running;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A publication of the tables' owner, read by a role that may write nothing. */
class GivenPublicationTest {
  private static final String TABLES = "tables:\n  item: {from: item}\n  visit: {from: visit}\n";
  private static final String CATALOG =
      "SELECT oid, xmin FROM pg_publication UNION ALL SELECT oid, xmin FROM pg_publication_rel";

  private final Project project = new Project();
  private final Database source = project.source();
  private final String role = "reader_of_" + source.name();

  @BeforeEach
  void stock() {
    source.run(
        """
        CREATE TABLE item (id int PRIMARY KEY, name text);
        CREATE TABLE visit (id int PRIMARY KEY) PARTITION BY RANGE (id);
        CREATE TABLE visit_1 PARTITION OF visit FOR VALUES FROM (0) TO (10);
        CREATE TABLE unread (id int PRIMARY KEY);
        INSERT INTO item VALUES (1, 'a'); INSERT INTO visit VALUES (1);
        CREATE ROLE %1$s LOGIN REPLICATION PASSWORD 'reader-secret';
        ALTER ROLE %1$s SET default_transaction_read_only = on;
        GRANT SELECT ON item, visit, visit_1 TO %1$s
        """
            .formatted(role));
    project.environment().put("SHOP_URL", source.url(role, "reader-secret"));
    pipeline("cdc", TABLES);
  }

  @AfterEach
  void close() {
    project.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          cdc        | FOR TABLE item, visit, unread | debezium
          cdc        | FOR ALL TABLES                | pgoutput
          Ann's, all | FOR TABLES IN SCHEMA public   | debezium
          """)
  void itIsUsedAndNeverAltered(String name, String scope, String reader) {
    source.run("CREATE PUBLICATION \"" + name + "\" " + scope);
    List<String> before = source.run(CATALOG);
    pipeline(name, TABLES);
    project.environment().put("READER", reader);
    project.run("check").succeeds();
    project.run("run", "--once").succeeds();
    source.run(
        """
        UPDATE item SET name = 'b'; INSERT INTO unread VALUES (1);
        CREATE TABLE visit_2 PARTITION OF visit DEFAULT;
        INSERT INTO visit VALUES (2), (20); TRUNCATE visit_1
        """);
    assertThat(project.run("run", "--once").succeeds().err()).doesNotContain("new copy");
    assertLoaded();
    project.run("verify").succeeds();
    assertThat(project.run("destroy").succeeds().printed()).doesNotContain("publication");
    assertThat(source.slots()).isEmpty();
    assertThat(source.run(CATALOG)).isEqualTo(before);
  }

  @Test
  void whatItLeavesOutIsNamedWithSqlThatMendsIt() {
    assertThat(project.run("run", "--once").exits(2).err())
        .contains("no publication cdc", "CREATE PUBLICATION \"cdc\" FOR TABLE");
    source.run(
        """
        CREATE PUBLICATION cdc FOR TABLE item WHERE (id > 1)
        WITH (publish = 'insert, update', publish_via_partition_root = true)
        """);
    String said = project.run("check").exits(2).out();
    assertThat(said)
        .contains("every delete, truncate", "row filter", "not publish table public.visit")
        .contains("hides which partition", "4 problems");
    project.run("run", "--once").exits(2);
    assertThat(source.slots()).isEmpty();
    said.lines()
        .filter(line -> line.contains("owner run "))
        .forEach(line -> source.run(line.replaceFirst(".*owner run ", "")));
    project.run("run", "--once").succeeds();
    assertLoaded();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          FOR TABLE item, visit       | ALTER PUBLICATION cdc DROP TABLE item          | ALTER PUBLICATION cdc ADD TABLE item
          FOR ALL TABLES              | ALTER PUBLICATION cdc SET (publish = 'insert') | ALTER PUBLICATION cdc SET (publish = 'insert, update, delete, truncate')
          FOR ALL TABLES              | ALTER TABLE item SET UNLOGGED                  | ALTER TABLE item SET LOGGED
          FOR TABLES IN SCHEMA public | CREATE SCHEMA away; ALTER TABLE item SET SCHEMA away; SET search_path = away, public | ALTER TABLE away.item SET SCHEMA public
          """)
  void changesThatItMissedForAWhileComeByACopy(String scope, String stop, String resume) {
    source.run("CREATE PUBLICATION cdc " + scope);
    project.run("run", "--once").succeeds();
    source.run(stop + "; UPDATE item SET name = 'missed'; " + resume);
    project.run("run", "--once").succeeds();
    assertLoaded();
  }

  @Test
  void aTableThatItLosesStopsTheDaemonUntilItIsBackOrLeavesTheFile() {
    source.run("CREATE PUBLICATION cdc FOR TABLE item, visit");
    Running daemon = project.start("run");
    project.warehouse().await("SELECT name FROM item", "a");
    source.run("ALTER PUBLICATION cdc DROP TABLE item; UPDATE item SET name = 'b'");
    daemon.awaitPrinted("does not publish table public.item");
    daemon.stop();

    pipeline("cdc", "tables:\n  visit: {from: visit}\n");
    project.run("run", "--once").succeeds();
    pipeline("cdc", TABLES);
    source.run("ALTER PUBLICATION cdc ADD TABLE item");
    project.run("run", "--once").succeeds();
    assertLoaded();
  }

  @Test
  void aPipelineMovesOverFromItsOwnPublicationAndMissesNothing() {
    project.environment().put("SHOP_URL", source.url());
    project.pipeline(TABLES);
    source.run("CREATE PUBLICATION cdc FOR TABLE visit");
    project.run("run", "--once").succeeds();
    source.run("UPDATE item SET name = 'b'; ALTER PUBLICATION cdc ADD TABLE item");
    pipeline("cdc", TABLES);
    project.run("run", "--once").succeeds();
    assertLoaded();

    source.run("UPDATE item SET name = 'c'; CREATE PUBLICATION late FOR TABLE item, visit");
    pipeline("late", TABLES);
    assertThat(project.run("run", "--once").exits(1).err()).contains("starfeed reload");
    project.run("reload").succeeds();
    assertLoaded();
    project.run("destroy").succeeds();
    assertThat(source.sortedRows("SELECT pubname FROM pg_publication"))
        .containsExactly("cdc", "late");
  }

  @Test
  void aTableThatLosesItsNameOpensNoMoreVersionsThoughItStaysPublished() {
    source.run("CREATE PUBLICATION cdc FOR ALL TABLES");
    project.environment().put("SHOP_URL", source.url());
    String dimension = "dimensions:\n  dim_item: {from: %s, history: [name]}\n";
    pipeline("cdc", dimension.formatted("item"));
    project.run("run", "--once").succeeds();
    source.run(
        """
        UPDATE item SET name = 'b';
        CREATE TABLE thing (LIKE item INCLUDING ALL); INSERT INTO thing TABLE item;
        ALTER TABLE item RENAME TO former; UPDATE former SET name = 'never'
        """);
    pipeline("cdc", dimension.formatted("thing"));
    project.run("run", "--once").succeeds();
    assertThat(
            project.warehouse().run("SELECT name FROM dim_item WHERE id = 1 ORDER BY valid_from"))
        .containsExactly("a", "b");
  }

  private void pipeline(String publication, String tables) {
    project.pipeline(
        """
        sources:
          shop: {type: postgres, url: "${SHOP_URL}", reader: "${READER}", publication: "%s"}
        """
                .formatted(publication)
            + tables);
  }

  private void assertLoaded() {
    for (String query : List.of("TABLE item", "TABLE visit")) {
      assertThat(project.warehouse().sortedRows(query)).isEqualTo(source.sortedRows(query));
    }
  }
}

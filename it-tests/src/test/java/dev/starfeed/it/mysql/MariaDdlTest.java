package dev.starfeed.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.faults.Gate;
import dev.starfeed.it.rig.Running;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

class MariaDdlTest {
  private static final String PEOPLE =
      """
      CREATE TABLE people (id int PRIMARY KEY, note text, city varchar(10));
      INSERT INTO people VALUES (1, 'n', 'Oslo');
      """;
  private static final String COPY = "tables: {people: {from: people}}";
  private static final String HISTORY =
      """
      dimensions:
        dim_person: {select: "SELECT id, city FROM people", key: [id], history: [city]}
      """;

  private static List<String> cities(MariaProject maria) {
    return maria.rows("SELECT city FROM dim_person WHERE id = 1 ORDER BY valid_from");
  }

  @Test
  void columnsThatAreNotReadComeAndGoWithoutACopyAndTheLayoutOutlastsTheProcess() {
    try (MariaProject maria = new MariaProject(PEOPLE, HISTORY)) {
      maria.load();
      String printed =
          maria.loadAfter(
                  """
                  UPDATE people SET city = 'Lima';
                  ALTER TABLE people ADD flag bool NOT NULL DEFAULT 1 FIRST, ADD UNIQUE (city);
                  INSERT INTO people (id) VALUES (2), (3); DELETE FROM people WHERE id > 1;
                  UPDATE people SET city = 'Rome';
                  /* by a tool */ ALTER TABLE `people` DROP COLUMN note, ALGORITHM = COPY;
                  CREATE TABLE other (id int); OPTIMIZE TABLE people;
                  CREATE TRIGGER t BEFORE UPDATE ON people FOR EACH ROW SET NEW.flag = 2;
                  UPDATE people SET city = 'Kyiv';
                  ALTER TABLE people ADD (born date DEFAULT '2000-01-01', mood enum('a','b') DEFAULT 'b')
                  """)
              + maria.loadAfter("UPDATE people SET city = 'Pune'");
      assertThat(printed).doesNotContain("new copy");
      assertThat(cities(maria)).containsExactly("Oslo", "Lima", "Rome", "Kyiv", "Pune");
    }
  }

  @Test
  void versionsOnBothSidesOfAChangeOfTypeReachTheHistory() {
    try (MariaProject maria = new MariaProject(PEOPLE, HISTORY)) {
      maria.load();
      maria.loadAfter(
          """
          UPDATE people SET city = 'Köln';
          ALTER TABLE people MODIFY city varchar(30) CHARACTER SET latin1 AFTER id;
          UPDATE people SET city = 'São José dos Campos';
          UPDATE people SET city = 'Rome'
          """);
      assertThat(cities(maria)).containsExactly("Oslo", "Köln", "São José dos Campos", "Rome");
    }
  }

  @Test
  void aValueThatDoesNotFitMayShareABatchWithItsAlter() throws SQLException {
    String tables =
        """
        CREATE TABLE item (id int PRIMARY KEY, size int); INSERT INTO item VALUES (1, 1);
        CREATE TABLE last (id int PRIMARY KEY)
        """;
    String star =
        """
        tables: {last: {from: last}}
        dimensions: {dim_item: {from: item, history: [size]}}
        """;
    try (MariaProject maria = new MariaProject(tables, star)) {
      maria.load();
      Running daemon = maria.project.start("run");
      try (Gate gate = Gate.beforeWriting(maria.project.warehouse(), "dim_item")) {
        maria.shop.run("UPDATE item SET size = 2");
        gate.awaitArrival();
        maria.shop.run(
            """
            ALTER TABLE item MODIFY size varchar(9);
            UPDATE item SET size = 'large'; UPDATE item SET size = '3';
            ALTER TABLE item MODIFY size int; ALTER TABLE last MODIFY id int
            """);
        daemon.awaitPrinted("last needs a new copy");
      }
      maria
          .project
          .warehouse()
          .await("SELECT size FROM dim_item WHERE id = 1 ORDER BY valid_from", "1", "2", "3");
      assertThat(daemon.stop().succeeds().err()).doesNotContain("invalid input");
    }
  }

  @Test
  void aCopyFollowsItsColumnsWhileTheDaemonRuns() {
    try (MariaProject maria = new MariaProject(PEOPLE, COPY)) {
      maria.load();
      Running daemon = maria.project.start("run");
      for (List<String> step :
          List.of(
              List.of("UPDATE people SET note = 'm'", "id, note, city", "1|m|Oslo"),
              List.of("ALTER TABLE people ADD age int DEFAULT 7", "city, age", "Oslo|7"),
              List.of(
                  "ALTER TABLE people CHANGE city town varchar(10); UPDATE people SET town ="
                      + " 'Lima'",
                  "town",
                  "Lima"),
              List.of("ALTER TABLE people DROP age, ADD age int DEFAULT 9", "age", "9"),
              List.of("UPDATE people SET age = 10", "*", "1|m|Lima|10"))) {
        maria.shop.run(step.get(0));
        maria.project.warehouse().await("SELECT " + step.get(1) + " FROM people", step.get(2));
      }
      daemon.stop().succeeds();
    }
  }

  @Test
  void whatChangesRowsWithoutLoggingThemBringsANewCopy() {
    try (MariaProject maria =
        new MariaProject(
            """
            CREATE TABLE people (id int PRIMARY KEY, size enum('s', 'm'))
              PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (10), PARTITION high VALUES LESS THAN MAXVALUE);
            INSERT INTO people VALUES (1, 's'), (11, 'm')
            """,
            COPY)) {
      maria.load();
      maria.shop.run("ALTER TABLE people TRUNCATE PARTITION low");
      maria.run("verify").succeeds();
      assertThat(maria.rows("TABLE people")).containsExactly("11|m");

      maria.loadAfter(
          "ALTER TABLE people MODIFY size enum('xs', 's', 'm'); INSERT INTO people VALUES (2,"
              + " 'xs')");
      maria.loadAfter("INSERT INTO people VALUES (3, 'm')");
      assertThat(maria.rows("TABLE people ORDER BY id")).containsExactly("2|xs", "3|m", "11|m");

      // As the tools for online migrations do.
      maria.loadAfter(
          """
          CREATE TABLE _new (extra int, id int PRIMARY KEY, size varchar(5));
          INSERT INTO _new VALUES (0, 4, 'l');
          RENAME TABLE people TO _old, _new TO people;
          INSERT INTO people VALUES (0, 5, 'xl')
          """);
      maria.loadAfter("DELETE FROM people WHERE id = 4");
      assertThat(maria.rows("SELECT id, size, extra FROM people")).containsExactly("5|xl|0");
    }
  }

  @Test
  void aHiddenColumnForALongKeyNeedsNoCopy() {
    try (MariaProject maria = new MariaProject(PEOPLE, HISTORY)) {
      maria.load();
      String printed =
          maria.loadAfter(
                  """
                  UPDATE people SET city = 'Lima';
                  ALTER TABLE people ADD UNIQUE (note);
                  UPDATE people SET city = 'Rome'
                  """)
              + maria.loadAfter("UPDATE people SET city = 'Kyiv'");
      assertThat(printed).doesNotContain("new copy");
      assertThat(cities(maria)).containsExactly("Oslo", "Lima", "Rome", "Kyiv");
    }
  }

  @Test
  void aDroppedTableIsNamedAndLoadsAgainOnceItIsBack() {
    try (MariaProject maria = new MariaProject(PEOPLE, COPY)) {
      maria.load();
      maria.shop.run("DROP TABLE people");
      assertThat(maria.run("run", "--once").exits(2).err()).contains("no table people");
      maria.loadAfter(PEOPLE.replace("1, 'n'", "2, 'o'"));
      assertThat(maria.rows("TABLE people")).containsExactly("2|o|Oslo");
    }
  }
}

package dev.starfeed.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.source.SourceContract;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/**
 * MariaDB under MySQL's version number. Starfeed and Debezium then ask as they would ask MySQL, and
 * the server begins each transaction with BEGIN, as MySQL does.
 */
class MysqlPathsTest extends SourceContract<MariaFeed> {
  private static final LocalMariaServer SERVER =
      LocalMariaServer.start(ServerPrograms.ofMariaDb(), "--version=8.0.40");

  @AfterAll
  static void stopServer() {
    SERVER.close();
  }

  @Override
  protected MariaFeed open() {
    return new MariaFeed(SERVER);
  }

  @Override
  protected String longText() {
    return "mediumtext";
  }

  @Test
  void checkAsksForTheRightToLockAndAlterationsInARowAreToldApart() {
    try (MariaProject maria = new MariaProject(SERVER.createDatabase("shop"))) {
      maria.shop.run(
          """
          CREATE TABLE items (id int PRIMARY KEY, made year); INSERT INTO items VALUES (1, 2020);
          CREATE USER reader IDENTIFIED BY 'of-items'; GRANT SELECT ON items TO reader;
          GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO reader
          """);
      maria.project.environment().put("SHOP_URL", maria.shop.url("reader", "of-items"));
      maria.pipeline("tables: {items: {select: 'SELECT id, made FROM items', key: [id]}}");
      String grant = "GRANT LOCK TABLES ON `" + maria.shop.name() + "`.* TO `reader`@`%`";
      assertThat(maria.run("check").exits(2).printed()).contains(grant);
      maria.shop.run(grant);
      maria.load();

      String printed =
          maria.loadAfter(
              """
              ALTER TABLE items ADD INDEX (made); ALTER TABLE items ADD a int FIRST;
              ALTER TABLE items ADD b int FIRST; INSERT INTO items VALUES (0, 0, 2, 2021)
              """);

      assertThat(printed).doesNotContain("new copy");
      assertThat(maria.rows("TABLE items ORDER BY id")).containsExactly("1|2020", "2|2021");
    }
  }
}

package dev.starfeed.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

/** Rows that the binlog lacks, and rows that it has though they never committed. */
class UnloggedChangesTest {
  private static final String ITEMS = "CREATE TABLE items (id int PRIMARY KEY);";
  private static final String FAMILY =
      """
      CREATE TABLE shops (id int PRIMARY KEY, name text);
      CREATE TABLE orders (id int PRIMARY KEY, shop_id int,
        CONSTRAINT of_shop FOREIGN KEY (shop_id) REFERENCES shops (id) %s);
      CREATE TABLE items (id int PRIMARY KEY, order_id int,
        CONSTRAINT of_order FOREIGN KEY (order_id) REFERENCES orders (id) %s);
      INSERT INTO shops VALUES (1, 'a'), (2, 'b');
      INSERT INTO orders VALUES (10, 1), (20, 2);
      INSERT INTO items VALUES (100, 10), (200, 20);
      """;
  private static final String COPY = "tables: {items: {from: items}}";

  @Test
  void aCascadingDeleteIsRefusedUnlessItsTableMayBeCopiedAgain() {
    try (MariaProject maria =
        new MariaProject(FAMILY.formatted("ON DELETE CASCADE", "ON DELETE CASCADE"), COPY)) {
      assertThat(maria.run("run", "--once").exits(2).err())
          .contains("of_order", "of_shop", "ON DELETE CASCADE", "cascades: copy");
      maria.project.environment().put("CASCADES", "copy");
      maria.load();
      assertThat(maria.loadAfter("UPDATE shops SET name = 'c'; INSERT INTO orders VALUES (30, 1)"))
          .doesNotContain("new copy");
      maria.loadAfter("DELETE FROM shops WHERE id = 1");
      assertThat(maria.rows("TABLE items")).containsExactly("200|20");
    }
  }

  @Test
  void setNullMattersOnlyWhereItsColumnIsRead() {
    try (MariaProject maria =
        new MariaProject(
            FAMILY.formatted("", "ON DELETE SET NULL"),
            "tables: {items: {select: SELECT id FROM items, key: [id]}}")) {
      maria.run("check").succeeds();
      maria.pipeline(COPY);
      assertThat(maria.run("check").exits(2).printed()).contains("ON DELETE SET NULL");
    }
  }

  @Test
  void aCascadingUpdateIsFollowedAndALaterCascadingDeleteIsRefused() {
    try (MariaProject maria = new MariaProject(FAMILY.formatted("", "ON UPDATE CASCADE"), COPY)) {
      maria.load();
      assertThat(
              maria.loadAfter(
                  "UPDATE orders SET shop_id = 2; INSERT INTO orders VALUES (5, 1); DELETE FROM"
                      + " orders WHERE id = 5"))
          .doesNotContain("new copy");
      maria.loadAfter("UPDATE orders SET id = 11 WHERE id = 10");
      maria.loadAfter(
          "ALTER TABLE orders ADD x int FIRST; UPDATE orders SET id = 21 WHERE id = 20");
      assertThat(maria.rows("TABLE items ORDER BY id")).containsExactly("100|11", "200|21");

      maria.shop.run(
          """
          ALTER TABLE items DROP FOREIGN KEY of_order;
          ALTER TABLE items ADD FOREIGN KEY (order_id) REFERENCES orders (id) ON DELETE CASCADE
          """);
      assertThat(maria.run("run", "--once").exits(2).err()).contains("ON DELETE CASCADE");
    }
  }

  @Test
  void rowsThatWereLoggedAndRolledBackDoNotStay() {
    try (MariaProject maria =
        new MariaProject(ITEMS + "CREATE TABLE audit (id int) ENGINE = MyISAM", COPY)) {
      maria.load();
      maria.loadAfter(
          """
          BEGIN; INSERT INTO items VALUES (1); SAVEPOINT s; INSERT INTO items VALUES (2);
          INSERT INTO audit VALUES (1); ROLLBACK TO s; COMMIT;
          INSERT INTO items VALUES (3)
          """);
      assertThat(maria.rows("TABLE items ORDER BY id")).containsExactly("1", "3");
    }
  }

  @Test
  void xaTransactionsEndAsTheyWereDecided() throws SQLException {
    String prepare = "XA START 'x'; INSERT INTO items VALUES (%d); XA END 'x'; XA PREPARE 'x';";
    try (MariaProject maria = new MariaProject(ITEMS, COPY);
        Connection session = maria.shop.connect()) {
      MariaDatabase.run(session, prepare.formatted(1));
      maria.load();
      MariaDatabase.run(session, "XA COMMIT 'x'");
      maria.load();
      assertThat(maria.loadAfter(prepare.formatted(2) + "XA COMMIT 'x'"))
          .doesNotContain("new copy");
      maria.loadAfter(prepare.formatted(3) + "XA ROLLBACK 'x'");
      assertThat(maria.rows("TABLE items ORDER BY id")).containsExactly("1", "2");
    }
  }
}

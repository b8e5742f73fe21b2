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
  void aCascadingDeleteIsRefusedOrCopiedOrFollowedAsAsked() {
    try (MariaProject maria =
        new MariaProject(FAMILY.formatted("ON DELETE CASCADE", "ON DELETE CASCADE"), COPY)) {
      maria.project.environment().put("CASCADES", "refuse");
      assertThat(maria.run("run", "--once").exits(2).err())
          .contains("of_order", "of_shop", "ON DELETE CASCADE", "cascades: refuse");
      maria.project.environment().put("CASCADES", "copy");
      maria.load();
      assertThat(maria.loadAfter("UPDATE shops SET name = 'c'; INSERT INTO orders VALUES (30, 1)"))
          .doesNotContain("new copy");
      assertThat(maria.loadAfter("DELETE FROM shops WHERE id = 1")).contains("new copy");
      assertThat(maria.rows("TABLE items")).containsExactly("200|20");

      maria.project.environment().put("CASCADES", "follow");
      maria.load();
      assertThat(maria.loadAfter("DELETE FROM shops")).doesNotContain("new copy");
      assertThat(maria.rows("TABLE items")).isEmpty();
      assertThat(maria.rows("SELECT indexdef FROM pg_indexes WHERE tablename = 'items'"))
          .anyMatch(index -> index.endsWith("(order_id)"));
    }
  }

  @Test
  void setNullMattersOnlyWhereItsColumnIsRead() {
    try (MariaProject maria =
        new MariaProject(
            FAMILY.formatted("", "ON DELETE SET NULL"),
            "tables: {items: {select: SELECT id FROM items, key: [id]}}")) {
      maria.project.environment().put("CASCADES", "refuse");
      maria.run("check").succeeds();
      maria.pipeline(COPY);
      assertThat(maria.run("check").exits(2).printed()).contains("ON DELETE SET NULL");
    }
  }

  @Test
  void aCascadingUpdateIsFollowedAndALaterCascadingDeleteIsRefused() {
    try (MariaProject maria = new MariaProject(FAMILY.formatted("", "ON UPDATE CASCADE"), COPY)) {
      maria.project.environment().put("CASCADES", "refuse");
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
  void aCascadeIsFollowedOnlyWhileItsForeignKeyExists() {
    try (MariaProject maria =
        new MariaProject(
            FAMILY.formatted("ON DELETE CASCADE", "ON DELETE CASCADE"),
            "dimensions: {dim_item: {select: SELECT * FROM items, key: [id], history:"
                + " [order_id]}}")) {
      String versions = "SELECT id, is_deleted FROM dim_item WHERE id > 0 ORDER BY id, valid_from";
      maria.load();
      maria.loadAfter(
          """
          DELETE FROM shops WHERE id = 1;
          ALTER TABLE items DROP FOREIGN KEY of_order;
          DELETE FROM shops WHERE id = 2
          """);
      assertThat(maria.rows(versions)).containsExactly("100|f", "100|t", "200|f");

      maria.loadAfter(
          """
          INSERT INTO shops VALUES (2, 'b'); INSERT INTO orders VALUES (20, 2);
          ALTER TABLE items ADD FOREIGN KEY (order_id) REFERENCES orders (id) ON DELETE CASCADE
          """);
      assertThat(
              maria.loadAfter(
                  "XA START 'x'; DELETE FROM shops; XA END 'x'; XA PREPARE 'x'; XA COMMIT 'x'"))
          .doesNotContain("new copy");
      assertThat(maria.rows(versions)).containsExactly("100|f", "100|t", "200|f", "200|t");
    }
  }

  @Test
  void cascadesAreFollowedThroughAnAlterOfTheirAncestors() {
    try (MariaProject maria =
        new MariaProject(
            FAMILY.formatted("ON DELETE CASCADE", "ON DELETE CASCADE ON UPDATE CASCADE"), COPY)) {
      maria.load();
      assertThat(
              maria.loadAfter(
                  """
                  ALTER TABLE shops ADD x int DEFAULT 2 FIRST; ALTER TABLE orders ADD y int FIRST;
                  DELETE FROM shops WHERE id = 1; ALTER TABLE shops DROP name
                  """))
          .doesNotContain("new copy");
      assertThat(maria.loadAfter("UPDATE orders SET id = 21")).doesNotContain("new copy");
      assertThat(maria.rows("TABLE items")).containsExactly("200|21");
      maria.loadAfter(
          "ALTER TABLE shops RENAME COLUMN id TO code, RENAME COLUMN x TO id; DELETE FROM shops");
      assertThat(maria.rows("TABLE items")).isEmpty();
    }
  }

  @Test
  void aColumnThatIsGeneratedFromAForeignKeyFollowsIt() {
    try (MariaProject maria =
        new MariaProject(
            FAMILY.formatted("", "ON DELETE SET NULL")
                + "ALTER TABLE items ADD ordered int AS (order_id IS NOT NULL) VIRTUAL",
            "tables: {items: {select: 'SELECT id, ordered FROM items', key: [id]}}")) {
      maria.load();
      maria.loadAfter("DELETE FROM orders WHERE id = 10");
      assertThat(maria.rows("TABLE items ORDER BY id")).containsExactly("100|0", "200|1");
    }
  }

  @Test
  void whatCannotBeFollowedExactlyIsCopied() {
    try (MariaProject maria =
        new MariaProject(
            """
            CREATE TABLE tags (name varchar(9) COLLATE utf8mb4_unicode_ci PRIMARY KEY);
            CREATE TABLE uses (tag varchar(9) COLLATE utf8mb4_unicode_ci,
              FOREIGN KEY (tag) REFERENCES tags (name) ON DELETE CASCADE ON UPDATE CASCADE);
            INSERT INTO tags VALUES ('a'), ('b'), ('ae'), ('æ');
            INSERT INTO uses VALUES ('Á'), ('b'), ('ae'), ('æ')
            """,
            "tables: {uses: {from: uses}}")) {
      maria.load();
      assertThat(maria.loadAfter("DELETE FROM tags WHERE name = 'a'")).doesNotContain("new copy");
      // A table without a key cannot follow an update.
      maria.loadAfter("UPDATE tags SET name = 'c' WHERE name = 'b'");
      // ICU takes the ligature for its two letters, and this collation does not.
      maria.loadAfter("DELETE FROM tags WHERE name = 'ae'");
      assertThat(maria.rows("TABLE uses")).containsExactlyInAnyOrder("c", "æ");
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

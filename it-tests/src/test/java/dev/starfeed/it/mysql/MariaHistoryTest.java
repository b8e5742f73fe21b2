package dev.starfeed.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MariaHistoryTest {
  private static final String ITEMS =
      """
      CREATE TABLE item (id int PRIMARY KEY, step int);
      INSERT INTO item VALUES (1, 0), (2, 0), (3, 0), (4, 0);
      """;

  @Test
  void aTableIsFollowedUntilItLosesItsName() {
    try (MariaProject maria =
        new MariaProject(
            ITEMS
                + "CREATE TABLE tag (id int PRIMARY KEY, name text); INSERT INTO tag VALUES (1,"
                + " 'a')",
            """
            dimensions:
              dim_item: {select: "SELECT id, step, name FROM item JOIN tag USING (id)", key: [id], history: all}
            """)) {
      maria.load();
      maria.loadAfter(
          """
          UPDATE item SET step = 1; UPDATE item SET step = 2;
          CREATE TABLE fresh LIKE item; INSERT INTO fresh VALUES (1, 3);
          RENAME TABLE item TO retired, fresh TO item;
          UPDATE retired SET step = 99; TRUNCATE retired; UPDATE tag SET name = 'b'
          """);
      maria.loadAfter("UPDATE item SET step = 4");
      assertThat(maria.rows("SELECT step, name FROM dim_item WHERE id = 1 ORDER BY valid_from"))
          .containsExactly("0|a", "1|a", "2|a", "3|b", "4|b");
    }
  }

  @Test
  void aSessionsOwnTimestampDatesNoVersion() {
    try (MariaProject maria =
        new MariaProject(ITEMS, "dimensions: {dim_item: {from: item, history: [step]}}")) {
      maria.load();
      maria.loadAfter(
          """
          SET timestamp = 1000000000; UPDATE item SET step = 1 WHERE id = 1;
          SET timestamp = 2140000000; UPDATE item SET step = 2 WHERE id = 2;
          SET timestamp = DEFAULT; UPDATE item SET step = 3 WHERE id = 3
          """);
      maria.loadAfter("SET timestamp = 1000000000; UPDATE item SET step = 4 WHERE id = 4");
      assertThat(
              maria.rows(
                  """
                  SELECT step, rank() OVER (ORDER BY valid_from) FROM dim_item
                  WHERE abs(extract(epoch FROM now() - valid_from)) < 3600 ORDER BY step
                  """))
          .containsExactly("1|1", "2|2", "3|3", "4|4");
    }
  }
}

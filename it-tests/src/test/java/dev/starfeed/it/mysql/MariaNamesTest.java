package dev.starfeed.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MariaNamesTest {
  private static final String ITEMS =
      "CREATE TABLE items (id int PRIMARY KEY); INSERT INTO items VALUES (%d)";

  @Test
  void aNameFollowsTheUrlToAnotherDatabase() {
    try (MariaProject maria = new MariaProject(ITEMS.formatted(1), "tables: {t: {from: items}}");
        MariaDatabase other = MariaServer.shared().createDatabase("other")) {
      maria.load();
      other.run(ITEMS.formatted(2));
      maria.project.environment().put("SHOP_URL", other.url());

      maria.load();

      assertThat(maria.rows("TABLE t")).containsExactly("2");
    }
  }
}

package dev.starfeed.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** No row is decoded by a layout that it was not written in. */
class MariaLayoutsTest {
  private static final List<String> SPARE = List.of("a", "b", "c", "d", "e", "f");

  /** All columns are of one type, so only the order of the columns can tell them apart. */
  @Test
  void randomAltersOfColumnsThatAreNotReadNeedNoCopy() throws SQLException {
    Random random = new Random(Long.getLong("starfeed.seed", 1));
    try (MariaFeed feed = new MariaFeed(MariaServer.shared());
        Connection session = feed.connect()) {
      boolean conditions = feed.database.server().isMariaDb();
      feed.run("CREATE TABLE item (id int PRIMARY KEY, n int)");
      feed.start("item");
      List<String> expected = new ArrayList<>();
      for (int id = 1; id <= Integer.getInteger("starfeed.alters", 6); id++) {
        for (int done = 0; done < 8; ) {
          String alter =
              IntStream.rangeClosed(0, random.nextInt(4))
                  .mapToObj(any -> clause(random, conditions))
                  .collect(Collectors.joining(", ", "ALTER TABLE item ", ""));
          done += isSure(alter) && succeeds(session, alter) ? 1 : 0;
        }
        feed.run("INSERT INTO item (id, n) VALUES (%d, %d)".formatted(id, -id));
        expected.add("I|\\N|" + id + "|" + -id);
      }
      assertThat(feed.changed()).isEqualTo(expected);
    }
  }

  /** MariaDB lets a statement edit one column twice, which is left to a copy. */
  private static boolean isSure(String alter) {
    return !alter.matches(".* (\\w) int.*(MODIFY|CHANGE)[^,]* \\1 .*")
        && !alter.matches(
            ".*(?:DROP|MODIFY|CHANGE|COLUMN)(?: IF EXISTS)?"
                + " (\\w)\\b.*(?:DROP|MODIFY|CHANGE|COLUMN)(?: IF EXISTS)? \\1\\b.*");
  }

  private static boolean succeeds(Connection session, String statement) {
    try {
      MariaDatabase.run(session, statement);
      return true;
    } catch (SQLException e) {
      return false;
    }
  }

  private static String clause(Random random, boolean conditions) {
    List<String> names = new ArrayList<>(SPARE);
    Collections.shuffle(names, random);
    String place =
        List.of("", " FIRST", " AFTER id", " AFTER n", " AFTER " + names.get(2))
            .get(random.nextInt(5));
    boolean conditional = conditions && random.nextInt(3) == 0;
    String name = (conditional ? "IF EXISTS " : "") + names.get(0);
    return switch (random.nextInt(6)) {
      case 0 -> "DROP " + name;
      case 1 -> "MODIFY " + name + " int DEFAULT 7" + place;
      case 2 -> "CHANGE " + name + " " + names.get(1) + " int DEFAULT 7" + place;
      case 3 -> "RENAME COLUMN " + name + " TO " + names.get(1);
      default -> "ADD " + name.replace("IF", "IF NOT") + " int DEFAULT 7" + place;
    };
  }
}

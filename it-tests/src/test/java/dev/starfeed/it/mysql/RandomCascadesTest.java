package dev.starfeed.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Random transactions over every form of cascade, against what the server itself made of them. */
class RandomCascadesTest {
  private static final long SEED = Long.getLong("starfeed.seed", 1);
  private static final int LOADS = 3;
  private static final int TRANSACTIONS = Integer.getInteger("starfeed.transactions", 200);

  /** A duplicate key, a code that is too long, and the refusals of foreign keys. */
  private static final Set<Integer> REFUSED = Set.of(1062, 1406, 1451, 1452, 1761, 1762, 3008);

  /** No select reads regions or shops. */
  private static final String SCHEMA =
      """
      CREATE TABLE regions (id int PRIMARY KEY, code varchar(9) COLLATE utf8mb4_general_ci UNIQUE);
      CREATE TABLE shops (id int PRIMARY KEY, region varchar(5) COLLATE utf8mb4_general_ci, UNIQUE (region, id),
        FOREIGN KEY (region) REFERENCES regions (code) ON DELETE CASCADE ON UPDATE CASCADE);
      CREATE TABLE shelves (region varchar(5) COLLATE utf8mb4_general_ci, shop int, n int, PRIMARY KEY (region, shop, n),
        FOREIGN KEY (region, shop) REFERENCES shops (region, id) ON DELETE CASCADE ON UPDATE CASCADE);
      CREATE TABLE staff (id int PRIMARY KEY, shop int, boss int, mentor int, home int,
        FOREIGN KEY (shop) REFERENCES shops (id) ON DELETE CASCADE ON UPDATE SET NULL,
        FOREIGN KEY (boss) REFERENCES staff (id) ON DELETE CASCADE,
        FOREIGN KEY (mentor) REFERENCES staff (id) ON DELETE SET NULL,
        FOREIGN KEY (home) REFERENCES regions (id) ON DELETE SET NULL ON UPDATE CASCADE);
      CREATE TABLE visits (staff int, n int, FOREIGN KEY (staff) REFERENCES staff (id) ON DELETE CASCADE);
      """;

  private static final String TARGETS =
      """
      tables:
        shelves: {from: shelves}
        visits: {from: visits}
      dimensions:
        dim_staff: {select: "SELECT * FROM staff", key: [id], history: [shop, boss, mentor, home]}
      """;

  /** In these, # is a number, ? one or NULL, and @ a code. */
  private static final List<String> ADDITIONS =
      List.of(
          "INSERT INTO regions VALUES (#, @)",
          "INSERT INTO shops VALUES (#, @)",
          "INSERT INTO shelves SELECT upper(region), id, # FROM shops WHERE id = # AND region IS"
              + " NOT NULL",
          "INSERT INTO staff VALUES (##, ?, NULL, NULL, ?)",
          "INSERT INTO staff SELECT ##, ?, id, NULL, NULL FROM staff WHERE id >= ## ORDER BY id"
              + " LIMIT 1",
          "UPDATE staff SET mentor = ## WHERE id % 7 = #",
          "INSERT INTO visits SELECT id, 1 FROM staff WHERE id % 7 = #");

  private static final List<String> CHANGES =
      List.of(
          "DELETE FROM regions WHERE id = #",
          "DELETE FROM shops WHERE id = #",
          "DELETE FROM staff WHERE id % 9 = #",
          "DELETE FROM visits WHERE staff % 7 = # ORDER BY staff LIMIT 1",
          "REPLACE INTO regions VALUES (#, @)",
          "REPLACE INTO shops VALUES (#, @)",
          "UPDATE regions SET code = @ WHERE id = #",
          "UPDATE regions SET code = NULL WHERE id = #",
          "UPDATE regions SET id = id + 1 WHERE id BETWEEN # AND 5 ORDER BY id DESC",
          "UPDATE shops SET id = # WHERE id = #",
          "UPDATE shops SET region = @ WHERE id = #",
          "UPDATE staff SET shop = ?, boss = ## WHERE id % 7 = #",
          "SET foreign_key_checks = 0; DELETE FROM shops WHERE id = #",
          "SET foreign_key_checks = 0; UPDATE regions SET code = @ WHERE id = #");

  private static final List<String> CODES =
      List.of("a", "A", "a ", "b", "B", "c", "\\\\\"{,", "NULL", "too long");

  private final Random random = new Random(SEED);

  /** Each member's versions so far. */
  private final Map<Integer, List<String>> history = new TreeMap<>();

  @Test
  void tablesAndHistoryEndAsAtTheSourceWithNoCopy() throws SQLException {
    try (MariaProject maria = new MariaProject(SCHEMA, TARGETS);
        Connection session = maria.shop.connect()) {
      maria.load();
      for (int load = 0; load < LOADS; load++) {
        for (int i = 0; i < TRANSACTIONS; i++) {
          transact(session);
          noteVersions(session);
        }
        assertThat(maria.load()).as("seed %d", SEED).doesNotContain("new copy");
        for (String table : List.of("shelves", "visits")) {
          assertThat(maria.rows("TABLE " + table))
              .as("%s, seed %d", table, SEED)
              .containsExactlyInAnyOrderElementsOf(maria.shop.run("SELECT * FROM " + table));
        }
        assertThat(
                maria.rows(
                    """
                    SELECT CASE WHEN is_deleted THEN id || '|gone' ELSE
                      array_to_string(ARRAY[id, shop, boss, mentor, home], '|', 'NULL') END
                    FROM dim_staff WHERE id > 0 ORDER BY id, valid_from
                    """))
            .as("seed %d", SEED)
            .containsExactlyElementsOf(history.values().stream().flatMap(List::stream).toList());
      }
      maria.run("verify").succeeds();
    }
  }

  private void transact(Connection session) throws SQLException {
    MariaDatabase.run(session, "BEGIN");
    for (int left = 1 + random.nextInt(12); left > 0; left--) {
      try {
        MariaDatabase.run(session, filled(pick(random.nextInt(6) == 0 ? CHANGES : ADDITIONS)));
      } catch (SQLException e) {
        if (!REFUSED.contains(e.getErrorCode())) {
          throw e;
        }
      }
      MariaDatabase.run(session, "SET foreign_key_checks = 1");
    }
    MariaDatabase.run(session, "COMMIT");
  }

  private String filled(String statement) {
    return Pattern.compile("##|[#?@]")
        .matcher(statement)
        .replaceAll(found -> Matcher.quoteReplacement(value(found.group())));
  }

  private String value(String placeholder) {
    return switch (placeholder) {
      case "##" -> String.valueOf(1 + random.nextInt(20));
      case "@" -> "'" + pick(CODES) + "'";
      default ->
          placeholder.equals("?") && random.nextInt(3) == 0
              ? "NULL"
              : String.valueOf(1 + random.nextInt(6));
    };
  }

  private String pick(List<String> items) {
    return items.get(random.nextInt(items.size()));
  }

  private void noteVersions(Connection session) throws SQLException {
    Map<Integer, String> now = new TreeMap<>();
    history.keySet().forEach(id -> now.put(id, id + "|gone"));
    for (String row : MariaDatabase.run(session, "SELECT * FROM staff")) {
      now.put(Integer.valueOf(row.substring(0, row.indexOf('|'))), row);
    }
    now.forEach(
        (id, row) -> {
          List<String> versions = history.computeIfAbsent(id, any -> new ArrayList<>());
          if (versions.isEmpty() || !versions.get(versions.size() - 1).equals(row)) {
            versions.add(row);
          }
        });
  }
}

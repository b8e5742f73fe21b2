package dev.starfeed.it.sql;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Transactions on the tables a, b, c and the bag d, with NULLs, duplicates and moves of keys. */
final class RandomChanges {
  static final String TABLES =
      """
      CREATE TABLE a (id int PRIMARY KEY, x int, y int, unread text DEFAULT 'hush');
      CREATE TABLE b (id int PRIMARY KEY, x int, y int, unread text DEFAULT 'hush');
      CREATE TABLE c (id int PRIMARY KEY, x int, y int, unread text DEFAULT 'hush') PARTITION BY HASH (id);
      CREATE TABLE c0 PARTITION OF c FOR VALUES WITH (MODULUS 2, REMAINDER 0);
      CREATE TABLE c1 PARTITION OF c FOR VALUES WITH (MODULUS 2, REMAINDER 1);
      CREATE TABLE d (id int, x int, y int, unread text DEFAULT 'hush');
      ALTER TABLE d REPLICA IDENTITY FULL;
      """;

  private final Random random;

  RandomChanges(long seed) {
    random = new Random(seed * 104_729);
  }

  String firstRows() {
    return Stream.of("a", "b", "c", "d")
        .flatMap(table -> Stream.generate(() -> insert(table)).limit(6))
        .collect(joining("\n"));
  }

  String transaction() {
    return Stream.generate(this::statement)
        .limit(1 + random.nextInt(3))
        .collect(joining("\n", "BEGIN;\n", "\nCOMMIT;"));
  }

  private String statement() {
    String table = List.of("a", "b", "c", "d").get(random.nextInt(4));
    int dice = random.nextInt(60);
    int id = id();
    if (dice == 0) {
      return "TRUNCATE " + (table.equals("c") && random.nextBoolean() ? "c1" : table) + ";";
    } else if (dice < 22) {
      return insert(table);
    } else if (dice < 31) {
      return "DELETE FROM %s WHERE id = %d;".formatted(table, id);
    } else if (dice < 38) {
      return "UPDATE %s SET id = %d WHERE id = %d AND NOT EXISTS (SELECT FROM %s WHERE id = %d);"
          .formatted(table, id, id(), table, id);
    }
    return "UPDATE %s SET %s = %s WHERE %s = %d;"
        .formatted(table, random.nextBoolean() ? "x" : "y", value(), dice < 54 ? "id" : "x", id);
  }

  private String insert(String table) {
    return "INSERT INTO %s VALUES (%d, %s, %s) ON CONFLICT DO NOTHING;"
        .formatted(table, id(), value(), value());
  }

  private int id() {
    return 1 + random.nextInt(7);
  }

  private String value() {
    return random.nextInt(5) == 0 ? "NULL" : String.valueOf(1 + random.nextInt(4));
  }
}

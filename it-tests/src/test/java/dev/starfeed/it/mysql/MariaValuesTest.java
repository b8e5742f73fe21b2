package dev.starfeed.it.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/** The server is at +05:45, and a forked JVM in Denver. */
class MariaValuesTest {
  private static final String LENIENT = "SET sql_mode = 'ALLOW_INVALID_DATES';";

  /** Pairs of a literal and the text that PostgreSQL is to print for it. */
  private record Sample(String type, String warehouseType, List<String> pairs) {
    String literal(int row) {
      return 2 * row < pairs.size() ? pairs.get(2 * row) : "NULL";
    }

    String printed(int row) {
      return 2 * row < pairs.size() ? pairs.get(2 * row + 1) : "NULL";
    }
  }

  private static Sample of(String type, String warehouseType, String... pairs) {
    return new Sample(type, warehouseType, List.of(pairs));
  }

  private static Sample numbers(String type, String warehouseType, String... values) {
    List<String> pairs = new ArrayList<>();
    List.of(values).forEach(value -> pairs.addAll(List.of(value, value)));
    return new Sample(type, warehouseType, pairs);
  }

  private static Sample text(String charset, String... pairs) {
    return of("varchar(20) CHARACTER SET " + charset, "character varying(20)", pairs);
  }

  private static final int ROWS = 6;
  private static final List<Sample> ALL =
      List.of(
          numbers("tinyint(1)", "smallint", "0", "1", "2", "-128"),
          numbers("bool DEFAULT 1", "smallint", "0", "127"),
          numbers("tinyint unsigned", "smallint", "127", "128", "255"),
          numbers("smallint unsigned", "integer", "32768", "65535"),
          numbers("mediumint", "integer", "-8388608", "8388607"),
          numbers("mediumint unsigned", "integer", "8388608", "16777215"),
          numbers("int(12) unsigned zerofill", "bigint", "7", "2147483648", "4294967295"),
          numbers("bigint", "bigint", "-9223372036854775808", "9223372036854775807"),
          numbers(
              "bigint unsigned", "numeric(20,0)", "9223372036854775808", "18446744073709551615"),
          numbers(
              "decimal(65,30)",
              "numeric(65,30)",
              "-" + "9".repeat(35) + "." + "9".repeat(30),
              "0." + "0".repeat(29) + "1"),
          numbers("decimal(5,2)", "numeric(5,2)", "-0.01", "0.00", "999.90"),
          numbers("float", "real", "1.2345678", "1.6777216e+07", "-3.4028233e+38", "1e-45"),
          numbers("float(7,2)", "real", "3.14"),
          numbers(
              "double",
              "double precision",
              "0.30000000000000004",
              "-1.7976931348623157e+308",
              "-2.2250738585072014e-308",
              "-1.2345678901234568e-15"),
          of("bit(1)", "bit(1)", "0", "0", "1", "1"),
          of("bit(10)", "bit(10)", "513", "1000000001", "0", "0000000000"),
          of("bit(64)", "bit(64)", "9223372036854775810", "1" + "0".repeat(61) + "10"),
          numbers("year", "smallint", "0", "1901", "2155"),
          of("year(2)", "smallint", "2000", "2000", "69", "2069", "70", "1970"),
          of(
              "date",
              "date",
              "'0001-01-01'",
              "0001-01-01",
              "'1582-10-10'",
              "1582-10-10",
              "'0000-00-00'",
              "NULL",
              "'2023-02-29'",
              "NULL",
              "'2024-00-10'",
              "NULL"),
          of(
              "datetime(6)",
              "timestamp without time zone",
              "'2024-03-10 02:30:00.000001'",
              "2024-03-10 02:30:00.000001",
              "'9999-12-31 23:59:59.999999'",
              "9999-12-31 23:59:59.999999",
              "'0069-01-01 00:00:00.57'",
              "0069-01-01 00:00:00.57",
              "'0000-00-00 00:00:00'",
              "NULL",
              "'2023-02-30 10:00:00'",
              "NULL",
              "'0000-01-01 10:00:00'",
              "NULL"),
          of(
              "timestamp(3) NULL",
              "timestamp with time zone",
              "'2024-11-03 08:30:00.007'",
              "2024-11-03 08:30:00.007+00",
              "'2038-01-19 03:14:07.999'",
              "2038-01-19 03:14:07.999+00",
              "'1970-01-01 00:00:01'",
              "1970-01-01 00:00:01+00",
              "0",
              "NULL"),
          of("time", "interval", "'838:59:59'", "838:59:59", "'-838:59:59'", "-838:59:59"),
          of("time(1)", "interval", "'-00:00:00.1'", "-00:00:00.1", "'-01:02:03.9'", "-01:02:03.9"),
          of("time(4)", "interval", "'-00:00:01.0001'", "-00:00:01.0001", "0", "00:00:00"),
          of("time(6)", "interval", "'-24:00:00.000001'", "-24:00:00.000001"),
          of(
              "enum('a,b', 'it''s', 'back\\\\slash', 'é', '1')",
              "text",
              "'a,b'",
              "a,b",
              "2",
              "it's",
              "3",
              "back\\slash",
              "'é'",
              "é",
              "'none of them'",
              ""),
          of("set('x', 'y', 'z')", "text", "'z,x'", "x,z", "''", ""),
          of(
              IntStream.range(0, 64)
                  .mapToObj(i -> "'m" + i + "'")
                  .collect(joining(",", "set(", ")")),
              "text",
              "'m63,m0'",
              "m0,m63"),
          of(
              "json",
              "text",
              "'{\"b\": 1.50,  \"a\": [\"😀\"]}'",
              "{\"b\": 1.50,  \"a\": [\"😀\"]}"),
          of("char(5)", "character varying(5)", "' a  '", " a", "''", ""),
          of("char(100)", "character varying(100)", "repeat('😀', 100)", "😀".repeat(100)),
          of("varchar(9) DEFAULT 'given'", "character varying(9)", "'a '", "a ", "'\\\\N'", "\\N"),
          of(
              "longtext",
              "text",
              "'tab\\tline\\n\\r\\\\.'",
              "tab\tline\n\r\\.",
              "'a\\0b'",
              "a\uFFFDb",
              "repeat('é', 70000)",
              "é".repeat(70000)),
          text("latin1", "x'e98081'", "é€\u0081"),
          text("cp1251", "'Привет'", "Привет"),
          text("swe7", "x'5b7d'", "Äå"),
          text("sjis", "'日本ｱ表a'", "日本ｱ表a"),
          text("ujis", "'日ｱé'", "日ｱé"),
          text("gbk", "'汉字a'", "汉字a"),
          text("utf8mb3", "'€'", "€"),
          text("utf16", "'a😀'", "a😀"),
          of("char(4) CHARACTER SET utf32", "character varying(4)", "'a😀 '", "a😀"),
          of("char(4) CHARACTER SET ucs2", "character varying(4)", "'Ā '", "Ā"),
          of("binary(4)", "bytea", "x'0100'", "\\x01000000", "x'01202020'", "\\x01202020"),
          of("varbinary(9)", "bytea", "x'00ff5c00'", "\\x00ff5c00", "''", "\\x"),
          of("blob", "bytea", "x'c328'", "\\xc328"),
          of(
              "point",
              "bytea",
              "point(1, 2)",
              "\\x000000000101000000000000000000f03f0000000000000040"),
          of(
              "uuid",
              "uuid",
              "'123e4567-e89b-12d3-a456-426655440000'",
              "123e4567-e89b-12d3-a456-426655440000",
              "'f47ac10b-58cc-4372-a567-0e02b2c3d479'",
              "f47ac10b-58cc-4372-a567-0e02b2c3d479"),
          of("inet6", "inet", "'2001:db8::'", "2001:db8::", "'::ffff:1.2.3.4'", "::ffff:1.2.3.4"),
          of("inet4", "inet", "'192.0.2.0'", "192.0.2.0"));

  /** MySQL lacks some of the types, and its JSON is another. */
  private static final List<Sample> SAMPLES =
      ALL.stream()
          .filter(
              it ->
                  !ServerPrograms.ALWAYS_MYSQL || !it.type().matches("year\\(2\\)|json|uuid|inet."))
          .toList();

  private static final String DATES =
      "column c" + Iterables.indexOf(SAMPLES, it -> it.type().equals("date")) + " of";

  private static String each(IntFunction<String> text) {
    return IntStream.range(0, SAMPLES.size()).mapToObj(text).collect(joining(", "));
  }

  private static String insert(int firstId) {
    return IntStream.range(0, ROWS)
        .mapToObj(
            row -> "(" + (firstId + row) + ", " + each(i -> SAMPLES.get(i).literal(row)) + ")")
        .collect(joining(", ", LENIENT + "INSERT INTO samples VALUES ", ""));
  }

  @Test
  void everyValueIsTheSameBySnapshotAndByStream() {
    try (MariaProject maria =
        new MariaProject(
            "CREATE TABLE samples (id int PRIMARY KEY, %s);"
                    .formatted(each(i -> "c" + i + " " + SAMPLES.get(i).type()))
                + insert(0),
            "tables: {samples: {from: samples}}")) {
      assertThat(maria.load()).contains(DATES, "became NULL: 3");
      maria.shop.run(
          insert(100) + ";" + insert(300) + "; UPDATE samples SET id = id - 100 WHERE id >= 300");
      maria.project.environment().put("LC_ALL", "C");
      assertThat(maria.project.fork("run", "--once").await().succeeds().printed())
          .doesNotContain("new copy");

      SoftAssertions softly = new SoftAssertions();
      for (int i = 0; i < SAMPLES.size(); i++) {
        Sample sample = SAMPLES.get(i);
        softly
            .assertThat(maria.rows("SELECT c" + i + " FROM samples ORDER BY id"))
            .as(sample.type())
            .isEqualTo(
                IntStream.range(0, 3 * ROWS).mapToObj(at -> sample.printed(at % ROWS)).toList());
      }
      softly.assertAll();
      assertThat(
              maria.rows(
                  "SELECT format_type(atttypid, atttypmod) FROM pg_attribute"
                      + " WHERE attrelid = 'samples'::regclass AND attnum > 1 ORDER BY attnum"))
          .isEqualTo(SAMPLES.stream().map(Sample::warehouseType).toList());
      assertThat(maria.run("check").succeeds().printed())
          .contains("became NULL: 12", DATES, "became U+FFFD: 4");
      maria.run("verify").succeeds();
    }
  }

  @Test
  void aZeroDateInAKeyStillNamesItsRow() {
    try (MariaProject maria =
        new MariaProject(
            LENIENT
                + "CREATE TABLE days (day date PRIMARY KEY, n int); INSERT INTO days VALUES (0, 1)",
            "tables: {days: {from: days}}")) {
      maria.load();
      maria.loadAfter(LENIENT + "UPDATE days SET n = 2");
      assertThat(maria.rows("SELECT day::text, n FROM days")).containsExactly("-infinity|2");
      maria.shop.run(LENIENT + "INSERT INTO days VALUES ('2024-00-00', 3)");
      assertThat(maria.run("run", "--once").exits(1).err())
          .contains("column day of", "no calendar");
      maria.shop.run("DELETE FROM days WHERE n = 3");
      maria.run("reload").succeeds();
      maria.run("verify").succeeds();
    }
  }

  @Test
  void namesKeepTheirCaseAndTheirOddCharacters() {
    try (MariaProject maria =
        new MariaProject(
            """
            CREATE TABLE Orders (OrderID int PRIMARY KEY, `Größe, in ``cm``` int);
            CREATE TABLE orders (id int PRIMARY KEY);
            CREATE TABLE `bü.cher, (neu)` (id int PRIMARY KEY)
            """,
            """
            tables:
              upper: {from: '"Orders"'}
              lower: {from: orders}
              odd: {from: '"bü.cher, (neu)"'}
            """)) {
      maria.load();
      maria.shop.run(
          """
          INSERT INTO Orders VALUES (1, 2); INSERT INTO orders VALUES (3);
          INSERT INTO `bü.cher, (neu)` VALUES (4); TRUNCATE `bü.cher, (neu)`;
          INSERT INTO `bü.cher, (neu)` VALUES (5)
          """);
      maria.project.environment().put("LC_ALL", "C.UTF-8");
      assertThat(maria.project.fork("run", "--once").await().succeeds().printed())
          .doesNotContain("new copy");
      assertThat(
              maria.rows(
                  "SELECT \"OrderID\", \"Größe, in `cm`\" FROM upper; TABLE lower; TABLE odd"))
          .containsExactly("1|2", "3", "5");
    }
  }

  @Test
  void tablesWithoutAPrimaryKeyOrWithHiddenColumnsAreFollowed() {
    assumeFalse(
        ServerPrograms.ALWAYS_MYSQL, "long unique keys and compressed columns are MariaDB's");
    try (MariaProject maria =
        new MariaProject(
            """
            CREATE TABLE bag (a int, b float, c datetime(2));
            INSERT INTO bag VALUES (1, 0.1, '2024-01-01'), (1, 0.1, '2024-01-01'), (NULL, NULL, NULL);
            CREATE TABLE coded (code varchar(5) NOT NULL UNIQUE, url text, twice int AS (2 * n) VIRTUAL,
              n int INVISIBLE DEFAULT 4, UNIQUE (url));
            INSERT INTO coded (code, url) VALUES ('a', 'x');
            CREATE TABLE unread (id int PRIMARY KEY, body text COMPRESSED)
            """,
            "tables: {bag: {from: bag}, coded: {from: coded}}")) {
      maria.load();
      assertThat(
              maria.loadAfter(
                  """
                  BEGIN; INSERT INTO unread VALUES (1, repeat('x', 999));
                  DELETE FROM bag WHERE a = 1 LIMIT 1; UPDATE bag SET a = 2 WHERE a IS NULL; COMMIT;
                  UPDATE coded SET code = 'A', n = 5
                  """))
          .doesNotContain("new copy");
      assertThat(maria.rows("SELECT * FROM bag ORDER BY a; TABLE coded"))
          .containsExactly("1|0.1|2024-01-01 00:00:00", "2|NULL|NULL", "A|x|10|5");
    }
  }
}

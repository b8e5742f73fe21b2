package dev.starfeed.it.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.mysql.MariaDatabase;
import dev.starfeed.it.mysql.MariaServer;
import dev.starfeed.it.rig.Project;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Each kind of database, polled while its rows change, against a model of plain maps. */
class DatabasesTest {
  private static final LocalDateTime START = LocalDateTime.parse("2024-05-01T00:00:00");

  private final Project project = new Project();

  private interface Writer {
    void run(String statement) throws SQLException;
  }

  @AfterEach
  void close() {
    project.close();
  }

  @Test
  void postgres() throws SQLException {
    follows("url: \"${SHOP_URL}\"", "timestamp", project.source()::run);
  }

  @Test
  void mariadb() throws SQLException {
    try (MariaDatabase source = MariaServer.shared().createDatabase("erp")) {
      follows("url: \"" + source.url() + "\"", "datetime(3)", source::run);
    }
  }

  @Test
  void mariadbsOwnTypesServeAsKeysAndWatermarks() {
    try (MariaDatabase source = MariaServer.shared().createDatabase("erp")) {
      source.run(
          """
          SET sql_mode = '';
          CREATE TABLE reading (at datetime(6), tag char(3), id bigint unsigned, n int, seen timestamp(2) NULL,
            PRIMARY KEY (at, tag, id));
          INSERT INTO reading VALUES ('2024-01-01 10:00:00', 'a', 18446744073709551615, 0, '2024-01-01 10:00:00'),
            ('2024-01-01 10:00:10.10', 'B', 1, 0, 0), ('2024-01-01 10:00:20', 'c', 2, 0, '2024-02-01 10:00:00.5');
          CREATE VIEW positive AS SELECT id, n FROM reading WHERE n > 0
          """);
      project.pipeline(
          source(
                  "url: \"" + source.url() + "\"",
                  "reading: {watermark: seen}, positive: {key: [id]}")
              + "tables: {reading: {from: reading}, positive: {from: positive}}");
      project.run("run", "--once").succeeds();
      source.run(
          """
          UPDATE reading SET n = 1, seen = '2024-01-15' WHERE id = 1;
          UPDATE reading SET n = 2, tag = 'A' WHERE id > 2;
          DELETE FROM reading WHERE id = 2
          """);
      project.run("run", "--once").succeeds();
      assertThat(project.warehouse().run("SELECT at, trim(tag), id, n FROM reading ORDER BY n"))
          .containsExactly(
              "2024-01-01 10:00:10.1|B|1|1", "2024-01-01 10:00:00|A|18446744073709551615|2");
      assertThat(project.warehouse().run("SELECT n FROM positive ORDER BY n"))
          .containsExactly("1", "2");
      project.run("verify").succeeds();
    }
  }

  @Test
  void sqlite() throws SQLException {
    follows("url: \"sqlite:erp.db\"", "DATETIME", this::inSqlite);
  }

  @Test
  void sqliteWithTimesAsText() throws SQLException {
    follows("url: \"jdbc:sqlite:" + project.folder() + "/erp.db\"", "TEXT", this::inSqlite);
  }

  @Test
  void aDriverFromAJar() throws Exception {
    follows(h2("s3cret"), "timestamp(9)", this::inH2);

    project.pipeline(source(h2("wrong-s3cret"), "") + "tables: {item: {from: item}}");
    assertThat(project.run("run", "--once", "-v").exits(2).err())
        .contains("Wrong user name or password")
        .doesNotContain("s3cret");
  }

  /** SQL Server's driver gives the late row's time as .007, which is where the window begins. */
  @Test
  void anAddedDriverIsAskedForRowsThatItMayRoundUp() throws Exception {
    inH2(
        """
        CREATE TABLE item (id int PRIMARY KEY, at timestamp(7));
        INSERT INTO item VALUES (1, '2024-01-01 10:01:00.007')
        """);
    project.pipeline(
        source(h2("s3cret"), "item: {watermark: at, lookback: 1m}")
            + "tables: {item: {from: item}}");
    project.run("run", "--once").succeeds();

    inH2("INSERT INTO item VALUES (2, '2024-01-01 10:00:00.0066667')");
    project.run("run", "--once").succeeds();

    assertThat(project.warehouse().value("SELECT at FROM item WHERE id = 2"))
        .isEqualTo("2024-01-01 10:00:00.006666");
  }

  private void follows(String settings, String timeType, Writer source) throws SQLException {
    String columns = " (region varchar(5), id int, n int, updated_at " + timeType;
    source.run("CREATE TABLE item" + columns + ", PRIMARY KEY (id, region))");
    source.run("CREATE TABLE tally" + columns + ")");
    project.pipeline(
        source(settings, "item: {watermark: updated_at}")
            + """
            tables:
              totals: {select: "SELECT 1 AS id, sum(n) AS n FROM tally", key: [id]}
            dimensions:
              dim_item: {select: "SELECT region, id, n FROM item", key: [region, id], history: [n]}
            """);
    Random random = new Random(timeType.hashCode());
    Map<Integer, List<String>> versions = new TreeMap<>();
    Map<Integer, Integer> live = new TreeMap<>();
    for (int round = 0; round < 5; round++) {
      List<String> script = new ArrayList<>();
      for (int id = 0; id < 30; id++) {
        if (round > 0 && random.nextInt(3) > 0) {
          continue;
        }
        script.add("DELETE FROM item WHERE id = " + id);
        script.add("DELETE FROM tally WHERE id = " + id);
        List<String> its = versions.computeIfAbsent(id, key -> new ArrayList<>());
        Integer last = live.remove(id);
        if (last != null && random.nextInt(4) == 0) {
          its.add(id + "|" + last + "|t");
          continue;
        }
        // Times are in no order, so many commits are late. Each differs from the row's last.
        LocalDateTime at = START.plusHours(random.nextInt(200)).plusSeconds(round + 1);
        String row = " VALUES ('a', %d, %d, '%s.500')".formatted(id, round, at).replace('T', ' ');
        script.add("INSERT INTO item" + row);
        script.add("INSERT INTO tally" + row);
        live.put(id, round);
        its.add(id + "|" + round + "|f");
      }
      source.run(String.join(";\n", script));
      project.run("run", "--once").succeeds();
      assertThat(
              project
                  .warehouse()
                  .run(
                      "SELECT id, n, is_deleted FROM dim_item WHERE id >= 0 ORDER BY 1,"
                          + " valid_from"))
          .isEqualTo(versions.values().stream().flatMap(List::stream).toList());
      assertThat(project.warehouse().value("SELECT n FROM totals"))
          .isEqualTo("" + live.values().stream().mapToInt(n -> n).sum());
    }
    assertThat(
            project.warehouse().run("SELECT FROM dim_item WHERE valid_from::text ~ '^2024.*[.]5'"))
        .isNotEmpty();
    project.run("verify").succeeds();

    // Below the highest watermark, a row whose pair is unchanged is not read again.
    source.run("UPDATE item SET n = -1");
    project.run("run", "--once").succeeds();
    assertThat(project.warehouse().run("SELECT FROM dim_item WHERE n = -1")).hasSizeLessThan(3);
    project.run("verify").exits(1);
  }

  @Test
  void sqliteValuesTakeTheirDeclaredTypes() throws SQLException {
    inSqlite(
        """
        CREATE TABLE Album (AlbumId INTEGER PRIMARY KEY, "Sale Price" DECIMAL(10,2), Made DATETIME,
          Day DATE, Live BOOLEAN, Cover BLOB, Length REAL, Anything, Sold INT);
        INSERT INTO Album VALUES
          (1, 0.1 + 0.2, '2024-03-04T10:00:00+02:00', '2024-03-04', 1, x'00ff', 1e300, '007', 9223372036854775807),
          (2, 5, 1709546400, 1709510400000, 'false', NULL, 2, 7, NULL),
          (3, NULL, 2460373.5, NULL, NULL, x'', NULL, '', NULL)
        """);
    String album = "tables: {album: {from: Album}}";
    project.pipeline(source("url: \"sqlite:erp.db\"", "") + album);
    project.run("run", "--once").succeeds();
    List<String> rows =
        List.of(
            "1|0.30|2024-03-04 08:00:00|2024-03-04|t|\\x00ff|1e+300|007|9223372036854775807",
            "2|5.00|2024-03-04 10:00:00|2024-03-04|f|NULL|2|7|NULL",
            "3|NULL|2024-03-04 00:00:00|NULL|NULL|\\x|NULL||NULL");
    assertThat(project.warehouse().run("SELECT * FROM album ORDER BY albumid")).isEqualTo(rows);

    inSqlite("UPDATE Album SET Sold = 'plenty' WHERE AlbumId = 3");
    assertThat(project.run("run", "--once").exits(2).err())
        .contains("Column sold", "no bigint", "columns: {sold: text}")
        .doesNotContain("plenty");
    assertThat(project.warehouse().run("SELECT * FROM album ORDER BY albumid")).isEqualTo(rows);

    project.pipeline(source("url: \"sqlite:erp.db\"", "Album: {columns: {Sold: text}}") + album);
    project.run("run", "--once").succeeds();
    assertThat(project.warehouse().value("SELECT sold FROM album WHERE albumid = 3"))
        .isEqualTo("plenty");
  }

  @Test
  void aDriversValuesAreExact() throws Exception {
    inH2(
        """
        CREATE TABLE kinds (id bigint PRIMARY KEY, "Price" numeric(30,10), big decfloat, r real,
          ok boolean, d date, t time(3), z timestamp with time zone, u uuid, b blob, c clob);
        INSERT INTO kinds VALUES (1, 12345678901234567890.0123456789, 1.25, 0.1, TRUE, '1500-01-01',
          '10:00:00.5', '2024-03-04 10:00:00+02', '00000000-0000-0000-0000-00000000000A', x'00ff', 'é');
        INSERT INTO kinds (id) VALUES (2)
        """);
    project.pipeline(source(h2("s3cret"), "") + "tables: {kinds: {from: kinds}}");
    project.run("run", "--once").succeeds();
    assertThat(project.warehouse().run("SELECT * FROM kinds ORDER BY \"Price\""))
        .containsExactly(
            "1|12345678901234567890.0123456789|1.25|0.1|t|1500-01-01|10:00:00.5"
                + "|2024-03-04 08:00:00+00|00000000-0000-0000-0000-00000000000a|\\x00ff|é",
            "2" + "|NULL".repeat(10));
  }

  private static String source(String settings, String tables) {
    return "sources:\n  erp: {type: jdbc, " + settings + ", tables: {" + tables + "}}\n";
  }

  private String h2(String password) throws Exception {
    Path jar =
        Path.of(org.h2.Driver.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    return "url: \"jdbc:h2:%s/erp\", driver: \"%s\", properties: {user: sa, password: %s}"
        .formatted(project.folder(), jar, password);
  }

  private void inH2(String statements) throws SQLException {
    run("jdbc:h2:" + project.folder() + "/erp;USER=sa;PASSWORD=s3cret", statements);
  }

  private void inSqlite(String statements) throws SQLException {
    run("jdbc:sqlite:" + project.folder() + "/erp.db?synchronous=off", statements);
  }

  private static void run(String url, String statements) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.executeUpdate(statements);
    }
  }
}

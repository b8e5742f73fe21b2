package dev.starfeed.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** What the scenarios on collations cannot show. */
class MariaCollationsTest {
  @Test
  void groupsOfEqualTextsAreKeptUpByTheirKeysAndFollowANewCollation() {
    try (MariaProject maria =
        new MariaProject(
            """
            CREATE TABLE sale (id int PRIMARY KEY, city varchar(9), code char(2)) COLLATE utf8mb4_general_ci;
            INSERT INTO sale VALUES (1, 'Oslo', 'no'), (2, 'oslo', 'NO')
            """,
            """
            tables:
              places: {select: "SELECT city, code, count(*) FROM sale GROUP BY 1, 2", key: [city, code]}
              sizes: {select: "SELECT length(city) AS size, count(*) FROM sale GROUP BY city"}
            """)) {
      maria.load();
      assertThat(maria.run("plan").succeeds().out()).doesNotContain("recomputed");
      assertThat(maria.rows("TABLE places")).containsExactly("Oslo|no|2");

      maria.loadAfter("DELETE FROM sale WHERE id = 1; INSERT INTO sale VALUES (3, 'oSLO', 'nO')");
      assertThat(maria.rows("SELECT * FROM places, sizes")).containsExactly("oSLO|nO|2|4|2");

      maria.loadAfter("ALTER TABLE sale MODIFY city varchar(9) COLLATE utf8mb4_bin");
      assertThat(maria.rows("TABLE places")).containsExactlyInAnyOrder("oSLO|nO|1", "oslo|NO|1");
    }
  }

  @Test
  void aPolledTableHasItsCollationsToo() {
    try (MariaProject maria =
        new MariaProject(
            """
            CREATE TABLE sale (id int PRIMARY KEY, city varchar(9) COLLATE utf8mb4_general_ci);
            INSERT INTO sale VALUES (1, 'Oslo'), (2, 'oslo '), (3, 'Lima')
            """,
            "")) {
      maria.project.pipeline(
          """
          sources:
            shop: {type: jdbc, url: "${SHOP_URL}"}
          tables:
            found: {select: "SELECT count(*) FROM sale WHERE city = 'OSLO'"}
          """);
      maria.load();
      assertThat(maria.rows("TABLE found")).containsExactly("2");
    }
  }

  /** MariaDB tells a soft hyphen from nothing, and ICU does not. */
  @Test
  void keysThatAreEqualOnlyInTheWarehouseStayTwoMembers() {
    try (MariaProject maria =
        new MariaProject(
            """
            CREATE TABLE tag (code varchar(9) PRIMARY KEY, n int) COLLATE latin1_swedish_ci;
            CREATE TABLE post (id int PRIMARY KEY, code varchar(9)) COLLATE latin1_swedish_ci;
            INSERT INTO tag VALUES ('ab', 1); INSERT INTO post VALUES (1, 'ab'), (2, _latin1 x'61AD62')
            """,
            """
            dimensions:
              dim_tag: {from: tag}
            facts:
              fact_post: {from: post, references: {tag_key: {dimension: dim_tag, by: [code]}}}
            """)) {
      maria.load();
      maria.loadAfter("INSERT INTO tag VALUES (_latin1 x'61AD62', 2)");
      assertThat(maria.rows("SELECT id, n FROM fact_post JOIN dim_tag USING (tag_key) ORDER BY id"))
          .containsExactly("1|1", "2|2");
      maria.run("verify").succeeds();
    }
  }
}

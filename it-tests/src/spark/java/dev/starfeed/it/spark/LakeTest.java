package dev.starfeed.it.spark;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LakeTest {
  @Test
  void rowsAreSpelledAsPostgresSpellsThem() {
    try (SparkProject project = new SparkProject()) {
      Lake lake = project.lake();
      lake.run(
          """
          CREATE NAMESPACE %s;
          CREATE TABLE dw.t USING iceberg AS
          SELECT 1 AS i, true AS b, 1.50 AS n, 2d AS d, '' AS e, CAST(NULL AS string) AS z, X'0a' AS y,
            DATE '2024-02-29' AS day, TIMESTAMP '2024-01-01 10:00:00.25' AS at, array('a b', NULL) AS a
          """
              .formatted(lake.schema()));
      assertThat(lake.value("SELECT * FROM dw.t"))
          .isEqualTo("1|t|1.50|2||NULL|\\x0a|2024-02-29|2024-01-01 10:00:00.25+00|{\"a b\",NULL}")
          .isEqualTo(project.warehouse().value("SELECT * FROM t"));
    }
  }
}

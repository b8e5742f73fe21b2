package dev.starfeed.staging.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.starfeed.ddl.problem.ProblemException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresUrlTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgresql://ann:p%2Fw+d@db:6000/shop?sslmode=require | postgresql://ann@db:6000/shop    | p/w+d
          postgres://ann:p@w:d@db                               | postgresql://ann@db/ann          | p@w:d
          postgresql://ann:pw@[::1]:5432,db/my%20shop           | postgresql://ann@[::1]:5432,db/my shop | pw
          jdbc:postgresql://db/shop?user=ann&password=p+w@d     | postgresql://ann@db/shop         | p w@d
          jdbc:postgresql:shop?user=ann&password=pw             | postgresql://ann@localhost/shop  | pw
          """)
  void thePasswordGoesToTheDriverOnly(String text, String shown, String password) {
    PostgresUrl url = PostgresUrl.parse(text, "here");
    assertThat(url).hasToString(shown);
    assertThat(url.properties()).containsEntry("password", password);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mysql://ann:hunter2@db/shop",
        "postgresql://ann:hunter2%zz@db/shop",
        "postgresql://ann:hunter2/x@db/shop",
        "postgresql://ann:hunter2@db:99999/shop",
        "host=db password=hunter2"
      })
  void aBadUrlIsRefusedWithoutBeingShown(String text) {
    assertThatThrownBy(() -> PostgresUrl.parse(text, "here"))
        .isInstanceOf(ProblemException.class)
        .hasMessageContaining("not a PostgreSQL URL")
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }
}

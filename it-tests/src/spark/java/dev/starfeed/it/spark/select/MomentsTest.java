package dev.starfeed.it.spark.select;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.ddl.query.Select;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class MomentsTest {
  private static final Shop SHOP = new Shop();

  @AfterAll
  static void close() {
    SHOP.close();
  }

  static Stream<Arguments> selects() throws IOException {
    return Cases.in("moments.txt");
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("selects")
  void oneRunForAllMomentsEqualsARunForEach(boolean takesMoments, String text) {
    Select select = new Select(Shop.target(SHOP.describe(text), List.of()));

    assertThat(select.takesMoments()).isEqualTo(takesMoments);
    if (takesMoments) {
      SHOP.checkMoments(select);
    }
  }
}

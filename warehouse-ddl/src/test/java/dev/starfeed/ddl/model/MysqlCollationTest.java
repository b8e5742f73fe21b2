package dev.starfeed.ddl.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.ddl.model.MysqlCollation.Weights;
import dev.starfeed.ddl.source.SourceType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MysqlCollationTest {
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          utf8mb4_general_ci,           BASE_LETTER, true,  und-u-ks-level1
          utf8mb4_general_nopad_ci,     BASE_LETTER, false, und-u-ks-level1
          utf8mb4_0900_ai_ci,           UCA,         false, und-u-ks-level1
          utf8mb4_0900_as_ci,           UCA,         false, und-u-ks-level2
          utf8mb4_0900_as_cs,           UCA,         false, ''
          utf8mb4_uca1400_ai_cs,        UCA,         true,  und-u-kc-true-ks-level1
          utf8mb4_uca1400_danish_ai_ci, UCA,         true,  da-u-ks-level1
          utf8mb4_de_pb_0900_ai_ci,     UCA,         false, de-u-co-phonebk-ks-level1
          utf8mb4_cs_0900_ai_ci,        UCA,         false, cs-u-ks-level1
          latin1_swedish_ci,            UCA,         true,  sv-u-ks-level1
          latin1_general_ci,            UCA,         true,  und-u-ks-level2
          utf8mb4_bin,                  CODE_POINT,  true,  ''
          utf8mb4_0900_bin,             CODE_POINT,  false, ''
          """)
  void aNameTellsHowTextsCompare(String name, Weights weights, boolean pads, String icu) {
    MysqlCollation collation = MysqlCollation.named(name);
    assertThat(collation.weights()).isEqualTo(weights);
    assertThat(collation.pads()).isEqualTo(pads);
    assertThat(collation.counterpart().map(SourceType.Collated::locale).orElse("")).isEqualTo(icu);
  }
}

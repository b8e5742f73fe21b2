package dev.starfeed.loader.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.starfeed.ddl.problem.ProblemException;
import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScheduleTest {
  // Berlin's clocks go forward in the night to Sunday, 2025-03-30.
  @ParameterizedTest
  @CsvSource({
    "90s,           2025-03-29T12:01:30Z",
    "1d,            2025-03-30T12:00:00Z",
    "0 13 * * *,    2025-03-30T11:00:00Z",
    "30 2 * * *,    2025-03-30T01:30:00Z",
    "0 4 * * 0,     2025-03-30T02:00:00Z",
    "*/15 * * * *,  2025-03-29T12:15:00Z",
    "0 0 29 2 *,    2028-02-28T23:00:00Z"
  })
  void findsTheNextTime(String text, Instant next) {
    assertThat(
            Schedule.parse(text, "here")
                .next(Instant.parse("2025-03-29T12:00:00Z"), ZoneId.of("Europe/Berlin")))
        .isEqualTo(next);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0s",
        "5",
        "-1h",
        "99999999999999999999d",
        "* * * *",
        "0 0 3 * * 0",
        "61 * * * *",
        "0 0 31 2 *",
        "*/ * * * *",
        "1- * * * *"
      })
  void refusesWhatNeverComes(String text) {
    assertThatThrownBy(() -> Schedule.parse(text, "here"))
        .isInstanceOf(ProblemException.class)
        .hasMessageContaining(text);
  }
}

package dev.starfeed.staging.change;

import static java.time.temporal.ChronoUnit.DAYS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class CommitClockTest {
  private static final Instant NOW = Instant.parse("2025-06-01T12:00:00Z");

  @Test
  void aTimeThatRunsBackOrHasNotComeFollowsTheCommitBefore() {
    Instant start = NOW.minusSeconds(60);
    CommitClock clock = new CommitClock(start, () -> NOW);
    assertThat(clock.date(Instant.EPOCH)).isEqualTo(start.plusNanos(1000));
    assertThat(clock.date(NOW.plus(1, DAYS))).isEqualTo(start.plusNanos(2000));
    assertThat(clock.reach(start)).isEqualTo(start.plusNanos(2000));
    assertThat(clock.date(NOW)).isEqualTo(NOW);
    assertThat(clock.date(NOW)).isEqualTo(NOW.plusNanos(1000));
  }

  @Test
  void aHeartbeatDatesACommitWithNoTimeAndLeavesASoundOneAlone() {
    CommitClock clock = new CommitClock(NOW.minusSeconds(3600), () -> NOW);
    clock.reach(NOW.minusSeconds(60));
    assertThat(clock.date(Instant.EPOCH)).isEqualTo(NOW.minusSeconds(60));
    clock.reach(NOW);
    assertThat(clock.date(NOW.minusMillis(1))).isEqualTo(NOW.minusMillis(1));
  }

  @Test
  void aClockThatIsSetBackIsWaitedForUnlessItWasFarOut() {
    assertThat(new CommitClock(NOW.plusSeconds(3600), () -> NOW).date(NOW))
        .isEqualTo(NOW.plusSeconds(3600).plusNanos(1000));
    assertThat(new CommitClock(NOW.plus(365, DAYS), () -> NOW).date(NOW))
        .isEqualTo(NOW.plusNanos(1000));
  }
}

package dev.starfeed.it.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Stopwatch;
import com.google.common.reflect.Reflection;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.problem.ProblemException;
import dev.starfeed.it.rig.Await;
import dev.starfeed.spark.control.Lease;
import dev.starfeed.spark.zone.FolderZone;
import dev.starfeed.spark.zone.Zone;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The election of the writer. It needs no Spark. */
class LeaseTest {
  private static final Duration PATIENCE = Duration.ofMillis(1200);

  @TempDir Path folder;
  private volatile boolean cutOff;

  private Lease lease() {
    return new Lease(new FolderZone(folder), PATIENCE);
  }

  /** One that cannot reach the zone while {@link #cutOff}. */
  private Lease frailLease() {
    Zone zone = new FolderZone(folder);
    return new Lease(
        Reflection.newProxy(
            Zone.class,
            (proxy, method, arguments) -> {
              if (cutOff) {
                throw Problem.outage("Cut off", "the test", "Wait").exception();
              }
              return method.invoke(zone, arguments);
            }),
        PATIENCE);
  }

  @Test
  void oneOfSeveralWinsAndItsEndLetsTheNextInAtOnce() {
    List<Lease> leases = Stream.generate(this::lease).limit(6).toList();
    for (int round = 0; round < 20; round++) {
      List<Integer> winners = Race.winners(leases.size(), one -> leases.get(one).tryAcquire());
      assertThat(winners).hasSize(1);
      assertThat(leases).filteredOn(Lease::held).containsExactly(leases.get(winners.get(0)));
      leases.forEach(Lease::close);
    }
    assertThat(new FolderZone(folder).list("")).hasSize(1);
  }

  @Test
  void aHolderThatDoesNothingButLiveKeepsIt() {
    try (Lease holder = lease();
        Lease watcher = lease()) {
      assertThat(holder.tryAcquire()).isTrue();
      for (int look = 0; look < 20; look++) {
        Uninterruptibles.sleepUninterruptibly(PATIENCE.dividedBy(10));
        assertThat(watcher.tryAcquire()).isFalse();
      }
      assertThat(holder.held()).isTrue();
    }
  }

  @Test
  void aSilentHolderIsDeposedAndKnowsItBeforeItsSuccessorActs() {
    try (Lease holder = frailLease();
        Lease successor = lease();
        Lease third = lease()) {
      assertThat(holder.tryAcquire()).isTrue();
      cutOff = true;
      Stopwatch waited = Stopwatch.createStarted();
      Await.until(() -> assertThat(successor.tryAcquire()).isTrue());
      assertThat(waited.elapsed()).isGreaterThan(PATIENCE);
      assertThatThrownBy(holder::held).isInstanceOf(ProblemException.class);
      cutOff = false;
      assertThat(holder.held()).isFalse();
      holder.close();
      assertThat(third.tryAcquire()).as("a deposed holder has nothing to release").isFalse();
      assertThat(successor.held()).isTrue();
    }
  }

  @Test
  void aHolderFromBeforeADestroyDoesNotReleaseTheTermThatHasItsNumber() {
    try (Lease successor = lease();
        Lease third = lease()) {
      try (Lease holder = frailLease()) {
        assertThat(holder.tryAcquire()).isTrue();
        cutOff = true;
        new FolderZone(folder).remove("lease");
        assertThat(successor.tryAcquire()).isTrue();
        cutOff = false;
      }

      assertThat(third.tryAcquire()).isFalse();
      assertThat(successor.held()).isTrue();
    }
  }

  @Test
  void aHolderLeavesNothingInAZoneThatItHasDestroyed() {
    try (Lease holder = lease()) {
      assertThat(holder.tryAcquire()).isTrue();
      new FolderZone(folder).remove("lease");
      Uninterruptibles.sleepUninterruptibly(PATIENCE.dividedBy(4));
    }
    assertThat(folder).isEmptyDirectory();
  }
}

package dev.starfeed.it.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.loader.warehouse.JobStore;
import dev.starfeed.spark.control.Lease;
import dev.starfeed.spark.control.ZoneBoard;
import dev.starfeed.spark.zone.FolderZone;
import dev.starfeed.spark.zone.Zone;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs, signatures and the reload clock, as several processes share them. It needs no Spark. */
class ZoneBoardTest {
  @TempDir Path folder;

  private ZoneBoard board() {
    return board("trial");
  }

  private ZoneBoard board(String pipeline) {
    Zone zone = new FolderZone(folder);
    return new ZoneBoard(zone, new Lease(zone), pipeline);
  }

  @Test
  void jobsAskedForAtOnceAreAllKeptInOrder() {
    Race.winners(6, one -> board().jobs().add("task " + one, "test", true).queued());
    List<JobStore.Entry> open = board().jobs().open();
    assertThat(open).map(JobStore.Entry::id).containsExactly(1L, 2L, 3L, 4L, 5L, 6L);
    assertThat(open).map(JobStore.Entry::task).doesNotHaveDuplicates();
  }

  @Test
  void onlyTheLatestAttemptEndsAJob() {
    JobStore deposed = board().jobs();
    JobStore writer = board().jobs();
    long id = deposed.add("task", "test", true).id();
    int first = deposed.start(id).orElseThrow().attempts();
    int second = writer.start(id).orElseThrow().attempts();
    deposed.end(id, first, "late");
    assertThat(writer.open()).hasSize(1);
    writer.end(id, second, "done");
    assertThat(deposed.get(id).orElseThrow().result()).isEqualTo("done");
    assertThat(deposed.start(id)).isEmpty();

    writer.amend(id, "amended");
    assertThat(board().jobs().get(id).orElseThrow().result()).isEqualTo("amended");
    assertThat(board().jobs().open()).isEmpty();
  }

  @Test
  void oldJobsAreForgottenUnlessTheyHaveYetToEnd() {
    JobStore jobs = board().jobs();
    jobs.add("waiting", "test", true);
    for (int job = 0; job < 120; job++) {
      jobs.end(jobs.add("task", "test", false).id(), 0, "done");
    }
    assertThat(jobs.recent(1000)).hasSize(101);
    assertThat(jobs.recent(1)).map(JobStore.Entry::id).containsExactly(121L);
    assertThat(jobs.open()).map(JobStore.Entry::task).containsExactly("waiting");
  }

  @Test
  void aDaemonIsSeenUntilItLeavesOrFallsSilent() {
    Zone zone = new FolderZone(folder);
    zone.write(
        "daemons/killed",
        "{\"pipeline\": \"trial\", \"at\": \"2020-01-01T00:00:00Z\", \"report\": \"dead\"}");
    zone.write("daemons/torn", "");
    try (ZoneBoard daemon = board();
        ZoneBoard stranger = board("another")) {
      daemon.roster().sign(UUID.randomUUID(), "alive");
      stranger.roster().sign(UUID.randomUUID(), "misplaced");
      assertThat(board().roster().reports()).containsExactly("alive");
      assertThat(daemon.roster().reports()).containsExactly("alive");
    }
    assertThat(zone.list("")).isEmpty();
  }

  @Test
  void aScheduledReloadIsClaimedOnce() {
    Instant start = Instant.now();
    List<String> asked = new ArrayList<>();
    board().restartReloads("1h", start);
    board().claimReload("1h", start, start.plusSeconds(3600), () -> asked.add("first"));
    board().claimReload("1h", start, start.plusSeconds(3601), () -> asked.add("second"));
    assertThat(asked).containsExactly("first");
    assertThat(board().lastReload("1h")).contains(start.plusSeconds(3600));
    assertThat(board().lastReload("2h")).isEmpty();
  }
}

package dev.starfeed.loader.job;

import com.google.common.base.Joiner;
import dev.starfeed.loader.config.PipelineFile;
import dev.starfeed.loader.warehouse.Board;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Turns the schedules of reloads into jobs. The time of the last one lies in the warehouse, so
 * neither a restart nor a second replica adds or skips any, and times that were missed make one.
 */
public record ReloadClock(Board board, PipelineFile file) {
  /** Queues a reload if one is due. */
  public void tick() {
    String schedule = Joiner.on("; ").join(file.reloads());
    Optional<Instant> last = board.lastReload(schedule);
    Instant now = Instant.now();
    if (last.isEmpty()) {
      board.restartReloads(schedule, now);
    } else if (file.reloads().stream()
        .anyMatch(every -> !every.next(last.get(), file.timezone()).isAfter(now))) {
      board.claimReload(schedule, last.get(), now, this::ask);
    }
  }

  private void ask() {
    new Jobs(board)
        .ask(Task.reload(file, List.of(), false), file.fullMode() ? "schedule" : "reload_every");
  }
}

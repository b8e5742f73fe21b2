package dev.starfeed.loader.daemon;

import dev.starfeed.ddl.problem.ProblemException;
import dev.starfeed.loader.config.PipelineFile;
import dev.starfeed.loader.engine.Pipeline;
import dev.starfeed.loader.engine.SideSession;
import dev.starfeed.loader.job.Jobs;
import dev.starfeed.loader.job.ReloadClock;
import dev.starfeed.loader.replica.Phase;
import dev.starfeed.loader.replica.Replica;
import dev.starfeed.loader.replica.Replicas;
import dev.starfeed.loader.warehouse.Board;
import dev.starfeed.loader.warehouse.Roster;
import dev.starfeed.loader.warehouse.WarehouseException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a daemon does once a second, on a thread and a session of its own, so that no MERGE or load
 * can hold it up: it signs, looks for jobs, and as a standby watches the writer.
 */
final class Pulse implements Runnable {
  static final Duration PERIOD = Duration.ofSeconds(1);

  private static final Logger LOG = LoggerFactory.getLogger(Pulse.class);

  /** Counted in our own beats, so that a warehouse that stalls for all does not depose anyone. */
  private static final int SILENT_BEATS = 4;

  private final UUID id = UUID.randomUUID();
  private final Pipeline pipeline;
  private final PipelineFile file;
  private final SideSession side;
  private final Activity activity;
  private final Bell bell;
  private Optional<Roster.Signature> lastSeen = Optional.empty();
  private int silent;
  private volatile List<Replica> known = List.of();

  Pulse(Pipeline pipeline, PipelineFile file, SideSession side, Activity activity, Bell bell) {
    this.pipeline = pipeline;
    this.file = file;
    this.side = side;
    this.activity = activity;
    this.bell = bell;
  }

  /** This daemon as it is now, and the others as of the last beat. */
  List<Replica> replicas() {
    Replica self = activity.report(pipeline);
    return Stream.concat(
            Stream.of(self),
            known.stream().filter(other -> !other.startedAt().equals(self.startedAt())))
        .toList();
  }

  @Override
  public synchronized void run() {
    try {
      side.tell(this::beat);
    } catch (ProblemException | CancellationException e) {
      // The loop meets the same trouble, and reports it.
      LOG.debug("Missed a beat", e);
      known = List.of();
      silent = 0;
    }
  }

  private void beat(Board board) {
    if (!board.exists()) {
      return;
    }
    Replicas replicas = new Replicas(board);
    Replica self = activity.report(pipeline);
    replicas.sign(id, self);
    known = replicas.alive();
    if (self.phase() == Phase.STANDBY) {
      watchWriter(board.roster());
      return;
    }
    if (!file.reloads().isEmpty()
        && (self.phase() == Phase.FOLLOWING || self.phase() == Phase.STOPPED)) {
      new ReloadClock(board, file).tick();
    }
    // Under mode: full the loop lies idle, and would not notice by itself that its session is gone.
    boolean deposed = file.fullMode() && self.leading() && !board.roster().isWriter();
    if (deposed || new Jobs(board).next().isPresent()) {
      bell.ringForJob();
    }
  }

  private void watchWriter(Roster roster) {
    Optional<Roster.Signature> seen = roster.writersSignature();
    silent = seen.isPresent() && seen.equals(lastSeen) ? silent + 1 : 0;
    lastSeen = seen;
    if (silent >= SILENT_BEATS) {
      silent = 0;
      LOG.warn(
          "The writer has given no sign of life for {} seconds. Ending its session", SILENT_BEATS);
      try {
        roster.evict(seen.orElseThrow());
      } catch (WarehouseException e) {
        LOG.warn("Could not end it: {}. Replicas must log in as the same role", e.said());
      }
    }
  }
}

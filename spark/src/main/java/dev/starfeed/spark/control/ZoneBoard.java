package dev.starfeed.spark.control;

import dev.starfeed.loader.print.Json;
import dev.starfeed.loader.warehouse.Board;
import dev.starfeed.loader.warehouse.JobStore;
import dev.starfeed.loader.warehouse.Roster;
import dev.starfeed.spark.zone.Zone;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * A process's access to the board in the landing zone. It never asks Spark. Any thread may use it.
 */
public final class ZoneBoard implements Board, AutoCloseable {
  private static final String CLOCK = "reload-clock";

  /** When a reload was last asked for under a schedule. */
  record Clock(String schedule, Instant lastAt) {}

  private final Zone zone;
  private final ZoneJobs jobs;
  private final ZoneRoster roster;

  public ZoneBoard(Zone zone, Lease lease, String pipeline) {
    this.zone = zone;
    this.jobs = new ZoneJobs(zone);
    this.roster = new ZoneRoster(zone, lease, pipeline);
  }

  @Override
  public boolean exists() {
    return true;
  }

  @Override
  public Duration pace() {
    return Duration.ofSeconds(1);
  }

  @Override
  public JobStore jobs() {
    return jobs;
  }

  @Override
  public Roster roster() {
    return roster;
  }

  @Override
  public Optional<Instant> lastReload(String schedule) {
    return Notes.read(zone, CLOCK, Clock.class)
        .filter(clock -> clock.schedule().equals(schedule))
        .map(Clock::lastAt);
  }

  @Override
  public void restartReloads(String schedule, Instant now) {
    zone.write(CLOCK, Json.write(new Clock(schedule, now)));
  }

  @Override
  public void claimReload(String schedule, Instant last, Instant now, Runnable ask) {
    if (lastReload(schedule).equals(Optional.of(last))) {
      // In this order, a crash between the two skips no reload, and asking again joins the first.
      ask.run();
      restartReloads(schedule, now);
    }
  }

  /** Tells the others at once that this process's daemon has gone. */
  @Override
  public void close() {
    roster.leave();
  }
}

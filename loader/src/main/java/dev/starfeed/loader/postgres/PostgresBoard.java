package dev.starfeed.loader.postgres;

import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.loader.warehouse.Board;
import dev.starfeed.loader.warehouse.JobStore;
import dev.starfeed.loader.warehouse.Roster;
import dev.starfeed.loader.warehouse.State;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Optional;

/**
 * The tables of jobs, daemons and scheduled reloads.
 *
 * @param backend as {@link PostgresRoster} has it
 */
record PostgresBoard(State state, int backend) implements Board {
  @Override
  public boolean exists() {
    return state.exists();
  }

  @Override
  public Duration pace() {
    return Duration.ofMillis(200);
  }

  @Override
  public JobStore jobs() {
    return new PostgresJobs(session(), state.layout().own("jobs"));
  }

  @Override
  public Roster roster() {
    return new PostgresRoster(session(), state.layout(), backend);
  }

  @Override
  public Optional<Instant> lastReload(String schedule) {
    return session()
        .query(
            Sql.of(
                "SELECT last_at FROM ${clock} WHERE schedule = ${schedule}",
                clock(),
                Sql.literal(schedule)),
            row -> row.getObject(1, OffsetDateTime.class).toInstant())
        .stream()
        .findFirst();
  }

  @Override
  public void restartReloads(String schedule, Instant now) {
    session()
        .run(
            Sql.of(
                "UPDATE ${clock} SET schedule = ${schedule}, last_at = ${now}",
                clock(),
                Sql.literal(schedule),
                time(now)));
  }

  @Override
  public void claimReload(String schedule, Instant last, Instant now, Runnable ask) {
    Sql claim =
        Sql.of(
            "UPDATE ${clock} SET last_at = ${now} WHERE last_at = ${last}",
            clock(),
            time(now),
            time(last));
    session()
        .commit(
            () -> {
              if (session().run(claim) == 1) {
                ask.run();
              }
            });
  }

  private static Sql time(Instant moment) {
    return Sql.literal(moment.toString());
  }

  private Sql clock() {
    return state.layout().own("reload_clock");
  }

  private PostgresSession session() {
    return PostgresSession.of(state.session());
  }
}

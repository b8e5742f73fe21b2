package dev.starfeed.loader.job;

import com.google.common.base.Joiner;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.loader.config.PipelineFile;
import dev.starfeed.loader.postgres.PostgresSession;
import dev.starfeed.loader.warehouse.State;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;

/**
 * Turns the schedules of reloads into jobs. The time of the last one lies in the warehouse, so
 * neither a restart nor a second replica adds or skips any, and times that were missed make one.
 */
public record ReloadClock(State state, PipelineFile file) {
  /** Queues a reload if one is due. */
  public void tick() {
    Sql clock = state.layout().own("reload_clock");
    Sql text = Sql.literal(Joiner.on("; ").join(file.reloads()));
    Optional<Instant> last =
        PostgresSession.of(state.session())
            .query(
                Sql.of("SELECT last_at FROM ${clock} WHERE schedule = ${schedule}", clock, text),
                row -> row.getObject(1, OffsetDateTime.class).toInstant())
            .stream()
            .findFirst();
    Instant now = Instant.now();
    if (last.isEmpty()) {
      state
          .session()
          .run(
              Sql.of(
                  "UPDATE ${clock} SET schedule = ${schedule}, last_at = ${now}",
                  clock,
                  text,
                  time(now)));
    } else if (file.reloads().stream()
        .anyMatch(every -> !every.next(last.get(), file.timezone()).isAfter(now))) {
      Sql claim =
          Sql.of(
              "UPDATE ${clock} SET last_at = ${now} WHERE last_at = ${last}",
              clock,
              time(now),
              time(last.get()));
      state
          .session()
          .commit(
              () -> {
                if (state.session().run(claim) == 1) {
                  new Jobs(state)
                      .ask(
                          Task.reload(file, List.of(), false),
                          file.fullMode() ? "schedule" : "reload_every");
                }
              });
    }
  }

  private static Sql time(Instant moment) {
    return Sql.literal(moment.toString());
  }
}

package dev.starfeed.loader.job;

import static java.util.Objects.requireNonNull;

import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.loader.postgres.PostgresSession;
import dev.starfeed.loader.print.Json;
import dev.starfeed.loader.warehouse.State;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The queue of jobs, which is also their record. Only the writer starts one. */
public record Jobs(State state) {
  private static final int KEPT = 1000;
  private static final Sql COLUMNS =
      new Sql("id, task, asked_by, asked_at, started_at, ended_at, attempts, result");

  /** Queues a task for a daemon. If the same one is waiting already, that will do for both. */
  public Job ask(Task task, String askedBy) {
    return select(Sql.of("WHERE result IS NULL AND attempts = 0 AND task = ${task}", json(task)))
        .stream()
        .findFirst()
        .orElseGet(() -> add(task, askedBy, true));
  }

  /**
   * Records a task that the caller is about to run itself. Nobody resumes it if the caller dies.
   */
  Job note(Task task, String askedBy) {
    return add(task, askedBy, false);
  }

  private Job add(Task task, String askedBy, boolean queued) {
    state
        .session()
        .run(
            Sql.of(
                """
                DELETE FROM ${jobs} WHERE result IS NOT NULL
                  AND (id <= (SELECT max(id) FROM ${jobs}) - ${kept} AND task::jsonb ->> 'kind' <> 'reload')
                """,
                table(),
                Sql.number(KEPT)));
    return jobs(Sql.of(
            "INSERT INTO ${jobs} (task, asked_by, queued) VALUES (${task}, ${by}, ${queued})"
                + " RETURNING ${columns}",
            table(),
            json(task),
            Sql.literal(askedBy),
            new Sql(String.valueOf(queued)),
            COLUMNS))
        .get(0);
  }

  /** The oldest that has not ended, which an earlier writer may have begun. */
  public Optional<Job> next() {
    return select(Sql.of("WHERE result IS NULL AND queued ORDER BY id LIMIT 1")).stream()
        .findFirst();
  }

  /** Empty if it has ended meanwhile. */
  public Optional<Job> start(Job job) {
    return jobs(
            Sql.of(
                """
                UPDATE ${jobs} SET started_at = now(), attempts = attempts + 1
                WHERE id = ${id} AND result IS NULL RETURNING ${columns}
                """,
                table(),
                Sql.number(job.id()),
                COLUMNS))
        .stream()
        .findFirst();
  }

  /** Does nothing if another writer has started the job since. */
  public void end(Job job, Result result) {
    endWhere(
        Sql.of(
            "id = ${id} AND attempts = ${attempts}",
            Sql.number(job.id()),
            Sql.number(job.attempts())),
        result);
  }

  /** Closes the records of commands that were killed. For a writer that has just taken the lock. */
  public void endAbandoned() {
    endWhere(
        Sql.of("NOT queued"),
        Result.failed(
            List.of(
                Problem.stopped(
                    "The command was ended before it could say how it went",
                    "starfeed",
                    "Run it again"))));
  }

  private void endWhere(Sql condition, Result result) {
    state
        .session()
        .run(
            Sql.of(
                "UPDATE ${jobs} SET ended_at = now(), result = ${result} WHERE result IS NULL AND"
                    + " ${condition}",
                table(),
                json(result),
                condition));
  }

  Job get(long id) {
    return select(Sql.of("WHERE id = ${id}", Sql.number(id))).get(0);
  }

  /** Newest first. */
  public List<Job> recent(int limit) {
    return select(Sql.of("ORDER BY id DESC LIMIT ${limit}", Sql.number(limit)));
  }

  private List<Job> select(Sql rest) {
    return jobs(Sql.of("SELECT ${columns} FROM ${jobs} ${rest}", COLUMNS, table(), rest));
  }

  private List<Job> jobs(Sql query) {
    return PostgresSession.of(state.session()).query(query, Jobs::read);
  }

  private static Job read(ResultSet row) throws SQLException {
    String result = row.getString("result");
    return new Job(
        row.getLong("id"),
        Json.read(row.getString("task"), Task.class),
        row.getString("asked_by"),
        requireNonNull(instant(row, "asked_at")),
        instant(row, "started_at"),
        instant(row, "ended_at"),
        row.getInt("attempts"),
        result == null ? null : Json.read(result, Result.class));
  }

  private static @Nullable Instant instant(ResultSet row, String column) throws SQLException {
    OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
    return time == null ? null : time.toInstant();
  }

  private static Sql json(Object value) {
    return Sql.literal(Json.write(value));
  }

  private Sql table() {
    return state.layout().own("jobs");
  }
}

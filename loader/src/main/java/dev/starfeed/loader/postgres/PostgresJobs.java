package dev.starfeed.loader.postgres;

import static java.util.Objects.requireNonNull;

import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.loader.warehouse.JobStore;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The table of jobs. */
record PostgresJobs(PostgresSession session, Sql table) implements JobStore {
  private static final int KEPT = 1000;
  private static final Sql COLUMNS =
      new Sql("id, task, asked_by, queued, asked_at, started_at, ended_at, attempts, result");

  @Override
  public Entry add(String task, String askedBy, boolean queued) {
    session.run(
        Sql.of(
            """
            DELETE FROM ${jobs} WHERE result IS NOT NULL
              AND (id <= (SELECT max(id) FROM ${jobs}) - ${kept} AND task::jsonb ->> 'kind' <> 'reload')
            """,
            table,
            Sql.number(KEPT)));
    return entries(
            Sql.of(
                "INSERT INTO ${jobs} (task, asked_by, queued) VALUES (${task}, ${by}, ${queued})"
                    + " RETURNING ${columns}",
                table,
                Sql.literal(task),
                Sql.literal(askedBy),
                new Sql(String.valueOf(queued)),
                COLUMNS))
        .get(0);
  }

  @Override
  public Optional<Entry> get(long id) {
    return select(Sql.of("WHERE id = ${id}", Sql.number(id))).stream().findFirst();
  }

  @Override
  public List<Entry> open() {
    return select(Sql.of("WHERE result IS NULL ORDER BY id"));
  }

  @Override
  public List<Entry> recent(int limit) {
    return select(Sql.of("ORDER BY id DESC LIMIT ${limit}", Sql.number(limit)));
  }

  @Override
  public Optional<Entry> start(long id) {
    return entries(
            Sql.of(
                """
                UPDATE ${jobs} SET started_at = now(), attempts = attempts + 1
                WHERE id = ${id} AND result IS NULL RETURNING ${columns}
                """,
                table,
                Sql.number(id),
                COLUMNS))
        .stream()
        .findFirst();
  }

  @Override
  public void end(long id, int attempt, String result) {
    session.run(
        Sql.of(
            """
            UPDATE ${jobs} SET ended_at = now(), result = ${result}
            WHERE result IS NULL AND id = ${id} AND attempts = ${attempt}
            """,
            table,
            Sql.literal(result),
            Sql.number(id),
            Sql.number(attempt)));
  }

  @Override
  public void amend(long id, String result) {
    session.run(
        Sql.of(
            "UPDATE ${jobs} SET result = ${result} WHERE result IS NOT NULL AND id = ${id}",
            table,
            Sql.literal(result),
            Sql.number(id)));
  }

  private List<Entry> select(Sql rest) {
    return entries(Sql.of("SELECT ${columns} FROM ${jobs} ${rest}", COLUMNS, table, rest));
  }

  private List<Entry> entries(Sql query) {
    return session.query(
        query,
        row ->
            new Entry(
                row.getLong("id"),
                row.getString("task"),
                row.getString("asked_by"),
                row.getBoolean("queued"),
                requireNonNull(instant(row, "asked_at")),
                instant(row, "started_at"),
                instant(row, "ended_at"),
                row.getInt("attempts"),
                row.getString("result")));
  }

  private static @Nullable Instant instant(ResultSet row, String column) throws SQLException {
    OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
    return time == null ? null : time.toInstant();
  }
}

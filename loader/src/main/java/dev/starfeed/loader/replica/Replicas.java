package dev.starfeed.loader.replica;

import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.loader.postgres.PostgresSession;
import dev.starfeed.loader.postgres.WriterLock;
import dev.starfeed.loader.print.Json;
import dev.starfeed.loader.warehouse.State;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The table in which each daemon signs once a second. It is unlogged, so that costs no log. */
public record Replicas(State state) {
  /** Records a daemon's report, with the session through which it writes or would write. */
  public void sign(UUID id, int writerBackend, Replica replica) {
    state
        .session()
        .run(
            Sql.of(
                """
                INSERT INTO ${replicas} VALUES (${id}, pg_backend_pid(), ${writer}, now(), ${report})
                ON CONFLICT (id) DO UPDATE SET (backend, writer_backend, seen_at, report) =
                  (excluded.backend, excluded.writer_backend, excluded.seen_at, excluded.report);
                DELETE FROM ${replicas} WHERE seen_at < now() - interval '1 hour'
                """,
                table(),
                Sql.literal(id.toString()),
                Sql.number(writerBackend),
                Sql.literal(Json.write(replica))));
  }

  /** Those that are still connected and have signed lately, oldest first. */
  public List<Replica> alive() {
    if (!state.exists()) {
      return List.of();
    }
    return state
        .session()
        .strings(
            Sql.of(
                """
                SELECT report FROM ${replicas}
                WHERE seen_at > now() - interval '10 seconds' AND backend IN (SELECT pid FROM pg_stat_activity)
                """,
                table()))
        .stream()
        .map(report -> Json.read(report, Replica.class))
        .sorted(Comparator.comparing(Replica::startedAt))
        .toList();
  }

  /** The last signature of the daemon that holds the writer's lock. */
  public record Signature(int writerBackend, String seenAt) {}

  /** Empty if there is no writer, or if it is a command such as {@code run --once}. */
  public Optional<Signature> writersSignature() {
    return PostgresSession.of(state.session())
        .query(
            Sql.of(
                """
                SELECT writer_backend, seen_at::text FROM ${replicas}
                WHERE writer_backend IN (${holder}) ORDER BY seen_at DESC LIMIT 1
                """,
                table(),
                new WriterLock(state.layout()).holder()),
            row -> new Signature(row.getInt(1), row.getString(2)))
        .stream()
        .findFirst();
  }

  /** Ends a writer's session, which takes back its open transaction and frees the lock. */
  public void evict(Signature writer) {
    state
        .session()
        .run(
            Sql.of(
                "SELECT pg_terminate_backend(pid) FROM (${holder}) AS holder WHERE pid ="
                    + " ${backend}",
                new WriterLock(state.layout()).holder(),
                Sql.number(writer.writerBackend())));
  }

  private Sql table() {
    return state.layout().own("replicas");
  }
}

package dev.starfeed.loader.postgres;

import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.loader.warehouse.Roster;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * The table in which each daemon signs once a second. It is unlogged, so that costs no log.
 *
 * @param backend the server's process id for the session through which this process writes or would
 *     write; 0 while there is none
 */
record PostgresRoster(PostgresSession session, Layout layout, int backend) implements Roster {
  @Override
  public void sign(UUID id, String report) {
    session.run(
        Sql.of(
            """
            INSERT INTO ${replicas} VALUES (${id}, pg_backend_pid(), ${writer}, now(), ${report})
            ON CONFLICT (id) DO UPDATE SET (backend, writer_backend, seen_at, report) =
              (excluded.backend, excluded.writer_backend, excluded.seen_at, excluded.report);
            DELETE FROM ${replicas} WHERE seen_at < now() - interval '1 hour'
            """,
            table(),
            Sql.literal(id.toString()),
            Sql.number(backend),
            Sql.literal(report)));
  }

  @Override
  public List<String> reports() {
    return session.strings(
        Sql.of(
            """
            SELECT report FROM ${replicas}
            WHERE seen_at > now() - interval '10 seconds' AND backend IN (SELECT pid FROM pg_stat_activity)
            """,
            table()));
  }

  @Override
  public boolean isWriter() {
    return new WriterLock(layout).isHeldBy(session, backend);
  }

  @Override
  public Optional<Signature> writersSignature() {
    return session
        .query(
            Sql.of(
                """
                SELECT writer_backend, seen_at::text FROM ${replicas}
                WHERE writer_backend IN (${holder}) ORDER BY seen_at DESC LIMIT 1
                """,
                table(),
                new WriterLock(layout).holder()),
            row -> new Signature(row.getInt(1), row.getString(2)))
        .stream()
        .findFirst();
  }

  /** Ends the writer's session, which takes back its open transaction and frees the lock. */
  @Override
  public void evict(Signature writer) {
    session.run(
        Sql.of(
            "SELECT pg_terminate_backend(pid) FROM (${holder}) AS holder WHERE pid = ${backend}",
            new WriterLock(layout).holder(),
            Sql.number(writer.writer())));
  }

  private Sql table() {
    return layout.own("replicas");
  }
}

package dev.starfeed.loader.postgres;

import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.loader.warehouse.Session;

/**
 * Elects the one process that writes. The lock belongs to the very session that writes, so whoever
 * has lost it can write no more.
 */
public record WriterLock(Layout layout) {
  private static final Sql WRITER = Sql.number(0x73665752);
  private static final Sql COPIER = Sql.number(0x73664350);

  private Sql key() {
    return Sql.number(Long.parseLong(Sql.digest(layout.schema()), 16) & Integer.MAX_VALUE);
  }

  public boolean tryAcquire(Session session) {
    return session.finds(
        Sql.of("SELECT true WHERE pg_try_advisory_lock(${kind}, ${key})", WRITER, key()));
  }

  /** Marks a session that copies a snapshot for the writer. */
  public void enlistCopier(Session session) {
    session.run(Sql.of("SELECT pg_advisory_lock_shared(${kind}, ${key})", COPIER, key()));
  }

  /** Ends the copying sessions that an earlier writer has left. */
  public void evictCopiers(Session session) {
    session.run(
        Sql.of(
            "SELECT pg_terminate_backend(pid, 5000) FROM (${copiers}) AS copier", holders(COPIER)));
  }

  public boolean isHeldBy(Session asker, int backend) {
    return asker.finds(
        Sql.of("SELECT true WHERE ${backend} IN (${holder})", Sql.number(backend), holder()));
  }

  /** A query for the {@code pid} of the writer's session. */
  public Sql holder() {
    return holders(WRITER);
  }

  private Sql holders(Sql kind) {
    return Sql.of(
        """
        SELECT pid FROM pg_locks
        WHERE locktype = 'advisory' AND classid = ${kind} AND objid = ${key} AND objsubid = 2
          AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
        """,
        kind,
        key());
  }
}

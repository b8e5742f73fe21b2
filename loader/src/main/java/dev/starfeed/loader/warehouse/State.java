package dev.starfeed.loader.warehouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.starfeed.ddl.model.Star;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.ddl.statement.Rejects;
import dev.starfeed.staging.change.Position;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What a pipeline remembers, all of it in its own schema. */
public record State(Session session, Layout layout, String pipeline) {
  private static final int SHOWN_BYTES = 4096;

  public boolean exists() {
    if (Format.stored(session, layout) == 0) {
      return false;
    }
    String owner =
        session.string(Sql.of("SELECT name FROM ${pipeline}", table("pipeline"))).orElse(pipeline);
    if (!owner.equals(pipeline)) {
      throw Problem.setup(
              "Schema "
                  + layout.schema()
                  + " is kept by the pipeline "
                  + owner
                  + ", and this one is named "
                  + pipeline,
              "warehouse",
              "Give this pipeline a schema of its own, or name it "
                  + owner
                  + " if it is the same one")
          .exception();
    }
    return true;
  }

  /** Creates or upgrades the state, and returns a number that no other writer has had. */
  public long beginWriting() {
    return session.commit(
        () -> {
          boolean known = exists();
          Format.upgrade(session, layout);
          if (!known) {
            session.run(
                Sql.of(
                    "INSERT INTO ${pipeline} (name) VALUES (${name})",
                    table("pipeline"),
                    Sql.literal(pipeline)));
          }
          return session.number(
              Sql.of(
                  "UPDATE ${pipeline} SET writer = writer + 1 RETURNING writer",
                  table("pipeline")));
        });
  }

  public long writer() {
    return session.number(Sql.of("SELECT writer FROM ${pipeline}", table("pipeline")));
  }

  /**
   * The name of this warehouse's slot at a source. A restored or cloned warehouse lies in another
   * database, and so gets another name.
   */
  public String subscription(String source) {
    String identity =
        session
            .string(
                Sql.of(
                    """
                    SELECT concat_ws(' ', id, (SELECT system_identifier FROM pg_control_system()),
                                     (SELECT oid FROM pg_database WHERE datname = current_database()))
                    FROM ${pipeline}
                    """,
                    table("pipeline")))
            .orElseThrow();
    String words = (pipeline + "_" + source).toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "_");
    return "starfeed_"
        + words.substring(0, Math.min(words.length(), 40))
        + "_"
        + Sql.digest(identity + " " + source);
  }

  public Optional<Star> star() {
    return !exists()
        ? Optional.empty()
        : session
            .string(Sql.of("SELECT star FROM ${pipeline}", table("pipeline")))
            .map(json -> Stored.read(json, Star.class).orElseThrow());
  }

  public void store(Star star) {
    session.run(
        Sql.of(
            "UPDATE ${pipeline} SET star = ${star}",
            table("pipeline"),
            Sql.literal(Stored.write(star))));
  }

  public Map<String, Checkpoint> checkpoints() {
    return Maps.uniqueIndex(
        session.query(
            Sql.of(
                "SELECT source, subscription, position, transaction, source_time FROM ${positions}"
                    + " ORDER BY 1",
                table("positions")),
            row ->
                new Checkpoint(
                    row.getString(1),
                    row.getString(2),
                    new Position(row.getString(3)),
                    row.getLong(4),
                    row.getObject(5, OffsetDateTime.class).toInstant())),
        Checkpoint::source);
  }

  /** When a batch or a load last committed. */
  public Optional<Instant> loadedAt() {
    return session
        .query(
            Sql.of(
                "SELECT loaded_at FROM ${positions} ORDER BY 1 DESC LIMIT 1", table("positions")),
            row -> row.getObject(1, OffsetDateTime.class).toInstant())
        .stream()
        .findFirst();
  }

  /** Moves a checkpoint on, unless some other writer has moved it first. */
  public void advance(Checkpoint from, Checkpoint to) {
    long moved =
        session.run(
            Sql.of(
                """
                UPDATE ${positions} SET position = ${to}, transaction = ${transaction}, source_time = ${time}, loaded_at = DEFAULT
                WHERE source = ${source} AND position = ${from}
                """,
                table("positions"),
                Sql.literal(to.position().text()),
                Sql.number(to.transaction()),
                Sql.literal(to.sourceTime().toString()),
                Sql.literal(from.source()),
                Sql.literal(from.position().text())));
    if (moved != 1) {
      throw Problem.outage(
              "Another process has moved the position of source " + from.source(),
              "warehouse",
              "Run again; nothing was written")
          .exception();
    }
  }

  public void replace(Collection<Checkpoint> checkpoints) {
    session.run(Sql.of("DELETE FROM ${positions}", table("positions")));
    for (Checkpoint checkpoint : checkpoints) {
      session.run(
          Sql.of(
              "INSERT INTO ${positions} VALUES (${source}, ${subscription}, ${position},"
                  + " ${transaction}, ${time})",
              table("positions"),
              Sql.literal(checkpoint.source()),
              Sql.literal(checkpoint.subscription()),
              Sql.literal(checkpoint.position().text()),
              Sql.number(checkpoint.transaction()),
              Sql.literal(checkpoint.sourceTime().toString())));
    }
  }

  /** The mirrors that the log has shown to need a new copy. */
  public Set<String> staleMirrors() {
    return Set.copyOf(
        session.strings(Sql.of("SELECT mirror FROM ${stale}", table("stale_mirrors"))));
  }

  public void markStale(String mirror) {
    session.run(
        Sql.of(
            "INSERT INTO ${stale} VALUES (${mirror}) ON CONFLICT DO NOTHING",
            table("stale_mirrors"),
            Sql.literal(mirror)));
  }

  public void markFresh(String mirror) {
    session.run(
        Sql.of(
            "DELETE FROM ${stale} WHERE mirror = ${mirror}",
            table("stale_mirrors"),
            Sql.literal(mirror)));
  }

  public long rejectCount() {
    return session.number(Sql.of("SELECT count(*) FROM ${rejects}", table(Rejects.TABLE)));
  }

  public Map<String, Long> rejectCounts() {
    return ImmutableMap.copyOf(
        session.query(
            Sql.of("SELECT target, count(*) FROM ${rejects} GROUP BY 1", table(Rejects.TABLE)),
            row -> Map.entry(row.getString(1), row.getLong(2))));
  }

  public List<Reject> rejects(int limit) {
    return session.query(
        Sql.of(
            "SELECT target, key::text, reason, listed_at, substr(content, 1, ${shown}) FROM"
                + " ${rejects} ORDER BY target, CASE WHEN source IS NULL THEN rejects.key END, id"
                + " LIMIT ${limit}",
            Sql.number(SHOWN_BYTES),
            table(Rejects.TABLE),
            Sql.number(limit)),
        row ->
            new Reject(
                row.getString(1),
                row.getString(2),
                row.getString(3),
                row.getObject(4, OffsetDateTime.class).toInstant(),
                row.getBytes(5) == null ? null : new String(row.getBytes(5), UTF_8)));
  }

  public void keepRejectsOf(List<Target> targets) {
    session.run(
        Sql.of(
            "DELETE FROM ${rejects} WHERE source IS NULL AND target <> ALL"
                + " (ARRAY[${targets}]::text[])",
            table(Rejects.TABLE),
            Sql.list(targets, target -> Sql.literal(target.name()))));
  }

  public void drop() {
    session.run(Sql.of("DROP SCHEMA ${own} CASCADE", Sql.name(layout.ownSchema())));
  }

  private Sql table(String name) {
    return layout.own(name);
  }
}

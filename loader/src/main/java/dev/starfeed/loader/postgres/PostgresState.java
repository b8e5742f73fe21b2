package dev.starfeed.loader.postgres;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.starfeed.ddl.model.Star;
import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.loader.warehouse.Checkpoint;
import dev.starfeed.loader.warehouse.Provenance;
import dev.starfeed.loader.warehouse.State;
import dev.starfeed.loader.warehouse.Stored;
import dev.starfeed.staging.change.Position;
import dev.starfeed.staging.change.Remark;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The state as tables, which {@link Format} makes. */
record PostgresState(PostgresSession session, String pipeline, Home home) implements State {
  @Override
  public Optional<String> owner() {
    return Format.stored(session, layout()) == 0
        ? Optional.empty()
        : session.string(Sql.of("SELECT name FROM ${pipeline}", table("pipeline")));
  }

  @Override
  public long beginWriting() {
    return session.commit(
        () -> {
          boolean known = exists();
          Format.upgrade(session, layout());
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

  @Override
  public long writer() {
    return session.number(Sql.of("SELECT writer FROM ${pipeline}", table("pipeline")));
  }

  @Override
  public String identity() {
    return session.string(identityIn(layout())).orElseThrow();
  }

  /** A warehouse that was restored from a dump, or made from a template, has another database. */
  static Sql identityIn(Layout layout) {
    return Sql.of(
        """
        SELECT concat_ws(' ', id, (SELECT system_identifier FROM pg_control_system()),
                         (SELECT oid FROM pg_database WHERE datname = current_database()))
        FROM ${pipeline}
        """,
        layout.own("pipeline"));
  }

  @Override
  public Provenance provenance() {
    return home.provenance();
  }

  @Override
  public void settle() {
    home.settle();
  }

  @Override
  public void renewIdentity() {
    session.run(Sql.of("UPDATE ${pipeline} SET id = DEFAULT", table("pipeline")));
  }

  @Override
  public Optional<Star> star() {
    return !exists()
        ? Optional.empty()
        : session
            .string(Sql.of("SELECT star FROM ${pipeline}", table("pipeline")))
            .map(json -> Stored.read(json, Star.class).orElseThrow());
  }

  @Override
  public void store(Star star) {
    session.run(
        Sql.of(
            "UPDATE ${pipeline} SET star = ${star}",
            table("pipeline"),
            Sql.literal(Stored.write(star))));
  }

  @Override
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

  @Override
  public Optional<Instant> loadedAt() {
    return session
        .query(
            Sql.of(
                "SELECT loaded_at FROM ${positions} ORDER BY 1 DESC LIMIT 1", table("positions")),
            row -> row.getObject(1, OffsetDateTime.class).toInstant())
        .stream()
        .findFirst();
  }

  @Override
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

  @Override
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

  @Override
  public Set<String> staleMirrors() {
    return Set.copyOf(
        session.strings(Sql.of("SELECT mirror FROM ${stale}", table("stale_mirrors"))));
  }

  @Override
  public void markStale(String mirror) {
    session.run(
        Sql.of(
            "INSERT INTO ${stale} VALUES (${mirror}) ON CONFLICT DO NOTHING",
            table("stale_mirrors"),
            Sql.literal(mirror)));
  }

  @Override
  public void markFresh(String mirror) {
    session.run(
        Sql.of(
            "DELETE FROM ${stale} WHERE mirror = ${mirror}",
            table("stale_mirrors"),
            Sql.literal(mirror)));
  }

  @Override
  public Map<String, String> notes(String source, String prefix) {
    return ImmutableMap.copyOf(
        session.rows(
            Sql.of(
                "SELECT key, note FROM ${notes} WHERE source = ${source} AND starts_with(key,"
                    + " ${prefix}) ORDER BY 1",
                table("notes"),
                Sql.literal(source),
                Sql.literal(prefix)),
            row -> Map.entry(row.text(1), row.text(2))));
  }

  @Override
  public void note(String source, List<Remark.Note> notes) {
    session.run(Lists.transform(notes, note -> write(source, note)));
  }

  private Sql write(String source, Remark.Note note) {
    String text = note.text();
    return text == null
        ? Sql.of(
            "DELETE FROM ${notes} WHERE source = ${source} AND key = ${key}",
            table("notes"),
            Sql.literal(source),
            Sql.literal(note.key()))
        : Sql.of(
            "INSERT INTO ${notes} VALUES (${source}, ${key}, ${text}) ON CONFLICT (source, key) DO"
                + " UPDATE SET note = excluded.note",
            table("notes"),
            Sql.literal(source),
            Sql.literal(note.key()),
            Sql.literal(text));
  }

  @Override
  public void keepNotesOf(List<String> sources) {
    session.run(
        Sql.of(
            "DELETE FROM ${notes} WHERE ${other}", table("notes"), Sql.noneOf("source", sources)));
  }

  @Override
  public void drop() {
    session.run(Sql.of("DROP SCHEMA ${own} CASCADE", Sql.name(layout().ownSchema())));
  }

  private Sql table(String name) {
    return layout().own(name);
  }
}

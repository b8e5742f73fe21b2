package dev.starfeed.loader.warehouse;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.starfeed.ddl.model.Star;
import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.source.TableName;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.ddl.statement.Guard;
import dev.starfeed.ddl.statement.Rejects;
import dev.starfeed.staging.change.Remark;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** One source's notes, and what it could not read, as the warehouse keeps them. */
public record Remarks(Session session, Layout layout, String source) {
  private static final int AT_A_TIME = 500;

  /** Inside the caller's transaction. */
  public void apply(List<Remark> remarks) {
    Lists.partition(remarks, AT_A_TIME)
        .forEach(some -> session.run(Lists.transform(some, this::statement)));
  }

  private Sql statement(Remark remark) {
    if (remark instanceof Remark.Note note) {
      return write(note);
    }
    if (remark instanceof Remark.Unreadable message) {
      return list(message);
    }
    Remark.Cleared cleared = (Remark.Cleared) remark;
    String scope = cleared.scope();
    return Sql.of(
        "DELETE FROM ${rejects} WHERE source = ${source} AND ${which}",
        layout.own(Rejects.TABLE),
        Sql.literal(source),
        scope == null
            ? Sql.of("target = ${table}", label(cleared.table()))
            : Sql.of("scope = ${scope}", scope(cleared.table(), scope)));
  }

  private Sql write(Remark.Note note) {
    String text = note.text();
    return text == null
        ? Sql.of(
            "DELETE FROM ${notes} WHERE source = ${source} AND key = ${key}",
            layout.own("notes"),
            Sql.literal(source),
            Sql.literal(note.key()))
        : Sql.of(
            "INSERT INTO ${notes} VALUES (${source}, ${key}, ${text}) ON CONFLICT (source, key) DO"
                + " UPDATE SET note = excluded.note",
            layout.own("notes"),
            Sql.literal(source),
            Sql.literal(note.key()),
            Sql.literal(text));
  }

  private Sql list(Remark.Unreadable message) {
    return Sql.of(
        """
        INSERT INTO ${rejects} (target, key, scope, reason, source, content)
        VALUES (${table}, ${place}, ${scope}, ${reason}, ${source}, decode(${content}, 'hex'))
        """,
        layout.own(Rejects.TABLE),
        label(message.table()),
        Sql.literal(Stored.write(Maps.transformValues(message.place(), Remarks::storable))),
        scope(message.table(), message.scope()),
        Sql.literal(storable(message.reason())),
        Sql.literal(source),
        Sql.literal(HexFormat.of().formatHex(message.content())));
  }

  public Map<String, String> notes(String prefix) {
    return ImmutableMap.copyOf(
        session.query(
            Sql.of(
                "SELECT key, note FROM ${notes} WHERE source = ${source} AND starts_with(key,"
                    + " ${prefix}) ORDER BY 1",
                layout.own("notes"),
                Sql.literal(source),
                Sql.literal(prefix)),
            row -> Map.entry(row.getString(1), row.getString(2))));
  }

  /** A few at a time, since messages may be many and large. */
  public void unreadable(Consumer<Remark.Unreadable> each) {
    List<String> ids =
        session.strings(
            Sql.of(
                "SELECT id FROM ${rejects} WHERE source = ${source} ORDER BY id",
                layout.own(Rejects.TABLE),
                Sql.literal(source)));
    for (List<String> some : Lists.partition(ids, 50)) {
      session
          .query(
              Sql.of(
                  """
                  SELECT scope ->> 1, scope ->> 2, scope ->> 3, key::text, content, reason
                  FROM ${rejects} WHERE id IN (${ids}) ORDER BY id
                  """,
                  layout.own(Rejects.TABLE),
                  Sql.list(some, Sql::literal)),
              row ->
                  new Remark.Unreadable(
                      new TableName(source, row.getString(1), row.getString(2)),
                      row.getString(3),
                      Stored.readTexts(row.getString(4)),
                      row.getBytes(5),
                      row.getString(6)))
          .forEach(each);
    }
  }

  /** Forgets the sources and the source tables that a star does not read. */
  public static void keepThoseOf(Star star, Session session, Layout layout) {
    session.run(
        Sql.of(
            """
            DELETE FROM ${notes} WHERE source <> ALL (ARRAY[${sources}]::text[]);
            DELETE FROM ${rejects} WHERE source IS NOT NULL AND target <> ALL (ARRAY[${tables}]::text[]);
            DELETE FROM ${graves} WHERE mirror <> ALL (ARRAY[${mirrors}]::text[])
            """,
            layout.own("notes"),
            Sql.list(List.copyOf(star.sources()), Sql::literal),
            layout.own(Rejects.TABLE),
            Sql.list(star.mirrors(), mirror -> label(mirror.capture().name())),
            layout.own(Guard.GRAVES),
            Sql.list(star.mirrors(), mirror -> Sql.literal(mirror.name()))));
  }

  private static Sql label(TableName table) {
    return Sql.literal(
        table.schema().equals(table.source()) ? table.toString() : table.source() + "." + table);
  }

  private static Sql scope(TableName table, String scope) {
    return Sql.literal(
        Stored.write(List.of(table.source(), table.schema(), table.name(), storable(scope))));
  }

  // PostgreSQL's text cannot hold a NUL, and a reason may quote the very byte that was wrong.
  private static String storable(String text) {
    return text.replace('\0', '?');
  }
}

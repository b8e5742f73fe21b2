package dev.starfeed.staging.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.starfeed.ddl.source.Capture;
import dev.starfeed.ddl.source.SourceColumn;
import dev.starfeed.ddl.source.SourceTable;
import dev.starfeed.staging.change.ChangeBuffer;
import dev.starfeed.staging.change.Route;
import dev.starfeed.staging.mysql.catalog.MysqlCatalog;
import dev.starfeed.staging.mysql.catalog.MysqlColumn;
import dev.starfeed.staging.mysql.catalog.QualifiedName;
import dev.starfeed.staging.mysql.debezium.TableTopics;
import dev.starfeed.staging.mysql.layout.Cascade;
import dev.starfeed.staging.mysql.layout.Followed;
import dev.starfeed.staging.mysql.layout.Layout;
import dev.starfeed.staging.mysql.layout.SchemaNotes;
import dev.starfeed.staging.mysql.server.Sessions;
import dev.starfeed.staging.mysql.statement.Effect;
import dev.starfeed.staging.mysql.value.Charsets;
import dev.starfeed.staging.mysql.value.Mends;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The captured tables as a stream passes through the binlog, and what each change means to them.
 */
final class FollowedTables {
  private static final Logger LOG = LoggerFactory.getLogger(FollowedTables.class);

  /** Names that Debezium keeps as a statement spelled them, and the catalog does not. */
  private static final Map<String, String> SYNONYMS =
      Map.of(
          "integer", "int",
          "serial", "bigint",
          "bool", "tinyint",
          "boolean", "tinyint",
          "numeric", "decimal");

  private static final String NEW_KEY = "__debezium.newkey";

  private record Watch(QualifiedName child, Cascade cascade) {}

  /** What to do with the rows of one of Debezium's schemas. */
  private record Handler(
      QualifiedName table,
      Field before,
      Field after,
      @Nullable TableRows rows,
      List<Watch> watches) {}

  private final List<Capture> captures;
  private final Map<QualifiedName, Integer> indexes = new HashMap<>();
  private final Map<QualifiedName, Map<String, String>> renamed = new HashMap<>();
  private final Map<QualifiedName, Followed> followed = new LinkedHashMap<>();
  private final IdentityHashMap<Schema, Handler> handlers = new IdentityHashMap<>();
  private final Set<QualifiedName> stale = new HashSet<>();
  private final Sessions sessions;
  private final Charsets charsets;
  private final Mends mends;
  private final ChangeBuffer buffer;

  /** A capture may be older than its table's present description. */
  FollowedTables(
      List<Capture> captures,
      List<SourceTable> present,
      Map<QualifiedName, Followed> noted,
      Sessions sessions,
      Mends mends,
      ChangeBuffer buffer) {
    this.captures = captures;
    this.sessions = sessions;
    this.charsets = new Charsets(sessions);
    this.mends = mends;
    this.buffer = buffer;
    for (Capture capture : captures) {
      QualifiedName name = QualifiedName.of(capture.name());
      indexes.put(name, indexes.size());
      Optional.ofNullable(noted.get(name)).ifPresent(table -> followed.put(name, table));
      Map<String, String> names = new HashMap<>();
      for (SourceColumn column : capture.sent()) {
        present.stream()
            .filter(table -> table.name().equals(capture.name()))
            .flatMap(table -> table.column(column.number()).stream())
            .forEach(now -> names.put(column.name(), now.name()));
      }
      renamed.put(name, names);
    }
  }

  /** Of the captured tables, and of the ancestors whose changes cascade to them. */
  Map<QualifiedName, Layout> layouts() {
    Map<QualifiedName, Layout> layouts = new LinkedHashMap<>();
    followed.forEach((name, table) -> layouts.put(name, table.layout()));
    for (Followed table : followed.values()) {
      table.cascades().forEach(it -> layouts.putIfAbsent(it.ancestor().table(), it.ancestor()));
    }
    return layouts;
  }

  /** Those that are to be decoded. The first is among them, since Debezium needs one. */
  Map<QualifiedName, Set<String>> columns() {
    Map<QualifiedName, Set<String>> columns = new LinkedHashMap<>();
    layouts()
        .forEach(
            (name, layout) -> {
              Set<String> names = read(name);
              names.add(layout.columns().get(0).name());
              watches(name).forEach(watch -> names.addAll(watch.cascade().key()));
              columns.put(name, names);
            });
    return columns;
  }

  private Set<String> read(QualifiedName table) {
    Set<String> names = new HashSet<>(renamed.getOrDefault(table, Map.of()).values());
    if (followed.containsKey(table)) {
      capture(table).sent().forEach(column -> names.add(column.name()));
    }
    return names;
  }

  /** Whether the table's rows still mean something to any capture. */
  boolean wants(QualifiedName table) {
    return followed.containsKey(table) || !watches(table).isEmpty();
  }

  boolean isEmpty() {
    return followed.isEmpty();
  }

  Set<QualifiedName> captured() {
    return indexes.keySet();
  }

  /** Writes a row's change, and returns its table. */
  QualifiedName change(SourceRecord record) {
    Struct change = (Struct) record.value();
    Handler handler = handlers.get(change.schema());
    if (handler == null) {
      handler = handler(TableTopics.tableOf(record), change);
      handlers.put(change.schema(), handler);
    }
    Struct before = (Struct) change.get(handler.before());
    Struct after = (Struct) change.get(handler.after());
    if (handler.rows() != null) {
      handler.rows().write(before, after, buffer);
    }
    for (Watch watch : handler.watches()) {
      if (before != null && setsOff(watch.cascade(), record, before, after)) {
        stale(
            watch.child(),
            "its rows may have changed by the foreign key " + watch.cascade().rule());
      }
    }
    return handler.table();
  }

  private static boolean setsOff(
      Cascade cascade, SourceRecord record, Struct before, @Nullable Struct after) {
    if (after == null) {
      // Once Debezium has learned of a key, it gives its update as a delete and an insert.
      return cascade.onDelete() || record.headers().lastWithName(NEW_KEY) != null;
    }
    return cascade.key().stream()
        .map(before.schema()::field)
        .anyMatch(
            field ->
                field == null
                    || !Arrays.equals(
                        TableRows.logged(before, field), TableRows.logged(after, field)));
  }

  private Handler handler(QualifiedName name, Struct change) {

    Field after = change.schema().field("after");
    Followed table = followed.get(name);
    return new Handler(
        name,
        change.schema().field("before"),
        after,
        table == null
            ? null
            : new TableRows(
                index(name),
                capture(name),
                renamed.getOrDefault(name, Map.of()),
                table.layout(),
                after.schema(),
                charsets,
                mends),
        watches(name));
  }

  private List<Watch> watches(QualifiedName ancestor) {
    List<Watch> watches = new ArrayList<>();
    followed.forEach(
        (child, table) ->
            table.cascades().stream()
                .filter(cascade -> cascade.ancestor().table().equals(ancestor))
                .forEach(cascade -> watches.add(new Watch(child, cascade))));
    return watches;
  }

  void truncate(QualifiedName table) {
    if (followed.containsKey(table)) {
      buffer.truncate(new Route(index(table), new int[0], 0));
    }
  }

  /** The change is Debezium's record of the statement, if it could parse it. */
  void alter(Effect.Altered altered, @Nullable Struct change) {
    QualifiedName name = altered.table();
    boolean reshaped = !altered.columns().isEmpty();
    if (reshaped || altered.changesRows()) {
      watches(name)
          .forEach(watch -> forget(watch.child(), "its ancestor " + name + " was altered"));
    }
    Followed table = followed.get(name);
    if (table == null) {
      return;
    } else if (reshaped && (change == null || table.layout().hashKeys() > 0)) {
      forget(name, "its columns were altered");
      return;
    }
    SourceTable described = capture(name).table();
    Set<String> read = read(name).stream().map(FollowedTables::lower).collect(toSet());
    if (altered.changesRows()
        || altered.columns().stream().anyMatch(read::contains)
        || (altered.dropsKey()
            && (!described.identity().equals(described.primaryKey())
                || !table.cascades().isEmpty()))) {
      stale(name, "it was altered");
    }
    if (reshaped) {
      table =
          new Followed(reshaped(table.layout(), altered, requireNonNull(change)), table.cascades());
      followed.put(name, table);
      handlers.clear();
      buffer.remark(SchemaNotes.follow(table));
    }
  }

  /**
   * The order of the columns is Debezium's. Their types are the catalog's, which is exact but shows
   * today: a column that has been altered again is left out of the changes.
   */
  private Layout reshaped(Layout old, Effect.Altered altered, Struct change) {
    Optional<Layout> today =
        sessions.get(session -> MysqlCatalog.table(session, old.table())).map(Layout::of);
    List<MysqlColumn> columns = new ArrayList<>();
    for (Struct column : change.getStruct("table").<Struct>getArray("columns")) {
      String name = column.getString("name");
      String spelled = lower(column.getString("typeName")).replaceFirst(" .*", "");
      String type = SYNONYMS.getOrDefault(spelled, spelled);
      Optional<MysqlColumn> known =
          altered.columns().contains(lower(name))
              ? today.flatMap(it -> it.column(name)).filter(it -> it.baseType().equals(type))
              : old.column(name);
      columns.add(
          known
              .map(it -> new MysqlColumn(name, it.type(), it.charset()))
              .orElse(new MysqlColumn(name, "unknown", "")));
    }
    return new Layout(old.table(), columns, 0);
  }

  /** The table and all that its changes cascade to. */
  void replace(QualifiedName table) {
    watches(table)
        .forEach(watch -> forget(watch.child(), "its ancestor " + table + " was replaced"));
    forget(table, "it was dropped, replaced or converted");
  }

  /** The same tables need a new copy, and their later rows can still be read. */
  void doubt(QualifiedName table, String reason) {
    watches(table).forEach(watch -> stale(watch.child(), reason));
    stale(table, reason);
  }

  private void forget(QualifiedName table, String reason) {
    stale(table, reason);
    if (followed.remove(table) != null) {
      handlers.clear();
      buffer.remark(SchemaNotes.forget(table));
    }
  }

  private void stale(QualifiedName table, String reason) {
    if (followed.containsKey(table) && stale.add(table)) {
      LOG.info("Table {} needs a new copy: {}", table, reason);
      buffer.stale(capture(table).name());
    }
  }

  private int index(QualifiedName table) {
    return requireNonNull(indexes.get(table));
  }

  private Capture capture(QualifiedName table) {
    return captures.get(index(table));
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}

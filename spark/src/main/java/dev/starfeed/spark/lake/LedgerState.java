package dev.starfeed.spark.lake;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Maps;
import dev.starfeed.ddl.model.Star;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.ddl.statement.Guard;
import dev.starfeed.ddl.statement.Rejects;
import dev.starfeed.loader.warehouse.Checkpoint;
import dev.starfeed.loader.warehouse.Session;
import dev.starfeed.loader.warehouse.State;
import dev.starfeed.loader.warehouse.Stored;
import dev.starfeed.spark.client.Names;
import dev.starfeed.staging.change.Position;
import dev.starfeed.staging.change.Remark;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The state as entries of the {@link Ledger}. Unless this process writes, it reads them once. */
final class LedgerState implements State {
  /** Format 2 only adds to the records of format 1, so a writer upgrades by the number alone. */
  private static final int FORMAT_VERSION = 2;

  private static final String FORMAT = "format";
  private static final String PIPELINE = "pipeline";
  private static final String ID = "id";
  private static final String STAR = "star";
  private static final String POSITION = "position ";
  private static final String STALE = "stale ";
  private static final String NOTE = "note ";

  /** A checkpoint as it is stored. */
  record Place(
      String subscription, String position, long transaction, String sourceTime, String loadedAt) {}

  private final LakeSession session;
  private final Ledger ledger;
  private @Nullable ImmutableSortedMap<String, String> read;

  LedgerState(LakeSession session, Ledger ledger) {
    this.session = session;
    this.ledger = ledger;
  }

  private ImmutableSortedMap<String, String> committed() {
    if (read == null || ledger.isClaimed()) {
      read = ledger.entries(session.spark());
    }
    return read;
  }

  void forget() {
    read = null;
  }

  Optional<String> get(String key) {
    Map<String, @Nullable String> changed = session.uncommitted();
    return Optional.ofNullable(changed.containsKey(key) ? changed.get(key) : committed().get(key));
  }

  /** The entries whose keys begin with a prefix, without that. */
  Map<String, String> below(String prefix) {
    Map<String, String> found = new LinkedHashMap<>();
    Ledger.with(
            committed().subMap(prefix, prefix + Character.MAX_VALUE),
            Maps.filterKeys(session.uncommitted(), key -> key.startsWith(prefix)))
        .forEach((key, value) -> found.put(key.substring(prefix.length()), value));
    return found;
  }

  void put(String key, @Nullable String value) {
    session.change(Collections.singletonMap(key, value));
  }

  @Override
  public Session session() {
    return session;
  }

  @Override
  public String pipeline() {
    return session.warehouse().file().name();
  }

  @Override
  public Optional<String> owner() {
    get(FORMAT)
        .ifPresent(
            format -> State.requireKnown(Integer.parseInt(format), FORMAT_VERSION, layout()));
    return get(PIPELINE);
  }

  @Override
  public long beginWriting() {
    forget();
    Map<String, String> entries = new HashMap<>(Map.of(FORMAT, String.valueOf(FORMAT_VERSION)));
    // A destroy that was cut short leaves no star, and perhaps nothing but the ledger.
    if (star().isEmpty()) {
      create();
    }
    if (!exists()) {
      entries.put(PIPELINE, pipeline());
      entries.put(ID, UUID.randomUUID().toString());
    }
    ledger.claim(session.spark(), committed(), entries);
    session.takeOver();
    return writer();
  }

  private void create() {
    Iceberg iceberg = session.iceberg();
    iceberg.createNamespace(layout().schema());
    iceberg.createNamespace(layout().ownSchema());
    iceberg.create(
        iceberg.names().own(Rejects.TABLE),
        new Sql(
            "(id bigint, target string, key string, scope string, reason string, listed_at"
                + " timestamp_ltz, source string, content binary)"),
        Iceberg.PROPERTIES);
    iceberg.create(
        iceberg.names().own(Guard.GRAVES),
        new Sql("(mirror string, key string, version string)"),
        Iceberg.PROPERTIES);
    ledger.create(session.spark());
  }

  @Override
  public long writer() {
    return Ledger.writer(committed());
  }

  /** A restored or cloned warehouse lies somewhere else. */
  @Override
  public String identity() {
    session.checkLock();
    return get(ID).orElseThrow() + " " + session.location();
  }

  @Override
  public void renewIdentity() {
    put(ID, UUID.randomUUID().toString());
  }

  @Override
  public Optional<Star> star() {
    return exists()
        ? get(STAR).map(json -> Stored.read(json, Star.class).orElseThrow())
        : Optional.empty();
  }

  @Override
  public void store(Star star) {
    put(STAR, Stored.write(star));
  }

  private Map<String, Place> places() {
    Map<String, Place> places = new LinkedHashMap<>();
    below(POSITION)
        .forEach(
            (source, json) -> places.put(source, Stored.read(json, Place.class).orElseThrow()));
    return places;
  }

  @Override
  public Map<String, Checkpoint> checkpoints() {
    Map<String, Checkpoint> checkpoints = new LinkedHashMap<>();
    places()
        .forEach(
            (source, place) ->
                checkpoints.put(
                    source,
                    new Checkpoint(
                        source,
                        place.subscription,
                        new Position(place.position),
                        place.transaction,
                        Instant.parse(place.sourceTime))));
    return checkpoints;
  }

  @Override
  public Optional<Instant> loadedAt() {
    return places().values().stream()
        .map(place -> Instant.parse(place.loadedAt))
        .max(Comparator.naturalOrder());
  }

  /** Another writer that had moved it would also have fenced this one out. */
  @Override
  public void advance(Checkpoint from, Checkpoint to) {
    store(to);
  }

  private void store(Checkpoint reached) {
    put(
        POSITION + reached.source(),
        Stored.write(
            new Place(
                reached.subscription(),
                reached.position().text(),
                reached.transaction(),
                reached.sourceTime().toString(),
                Instant.now().toString())));
  }

  @Override
  public void replace(Collection<Checkpoint> checkpoints) {
    below(POSITION).keySet().forEach(source -> put(POSITION + source, null));
    checkpoints.forEach(this::store);
  }

  @Override
  public Set<String> staleMirrors() {
    return below(STALE).keySet();
  }

  @Override
  public void markStale(String mirror) {
    put(STALE + mirror, "");
  }

  @Override
  public void markFresh(String mirror) {
    put(STALE + mirror, null);
  }

  private static String notesOf(String source) {
    return NOTE + Stored.write(source) + " ";
  }

  @Override
  public Map<String, String> notes(String source, String prefix) {
    Map<String, String> notes = new LinkedHashMap<>();
    below(notesOf(source) + prefix).forEach((rest, note) -> notes.put(prefix + rest, note));
    return notes;
  }

  @Override
  public void note(String source, List<Remark.Note> notes) {
    Map<String, @Nullable String> changes = new HashMap<>();
    notes.forEach(note -> changes.put(notesOf(source) + note.key(), note.text()));
    session.change(changes);
  }

  @Override
  public void keepNotesOf(List<String> sources) {
    below(NOTE).keySet().stream()
        .map(rest -> NOTE + rest)
        .filter(key -> sources.stream().map(LedgerState::notesOf).noneMatch(key::startsWith))
        .forEach(key -> put(key, null));
  }

  /** The ledger goes last, so that a second try finds what the first has left. */
  @Override
  public void drop() {
    Iceberg iceberg = session.iceberg();
    Names names = iceberg.names();
    session
        .catalog()
        .marks()
        .keySet()
        .forEach(target -> iceberg.dropBranches(names.target(target), any -> true));
    session.commit(
        () -> {
          put(STAR, null);
          session.ownTables().forgetAll();
        });
    iceberg.tables(layout().ownSchema()).stream()
        .sorted(Comparator.comparing(Names.LEDGER::equals))
        .forEach(table -> iceberg.drop(names.own(table)));
    ledger.release();
    read = null;
    session.spark().run(Sql.of("DROP NAMESPACE ${own}", names.namespace(layout().ownSchema())));
    session.warehouse().lease().close();
    session.warehouse().zone().remove("");
  }
}

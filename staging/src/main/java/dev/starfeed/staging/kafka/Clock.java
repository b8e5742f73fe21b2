package dev.starfeed.staging.kafka;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import dev.starfeed.ddl.source.Versions;
import dev.starfeed.staging.change.Remark;
import dev.starfeed.staging.kafka.event.Event;
import dev.starfeed.staging.kafka.event.Provenance;
import dev.starfeed.staging.source.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gives one table's events their {@link Versions}. It remembers only the newest: an event beyond
 * that is surely new, and any other is doubted, so that the warehouse holds it against its row.
 *
 * <p>A version is the number of the log and the event's place in it. An event that tells no place
 * gets the newest one and a count of the messages so far.
 */
final class Clock {
  /** An event from a lower place must be this much later than all others to be of a new log. */
  private static final long NEW_LOG_AFTER_MICROS = 60_000_000;

  private static final String LOGS = "logs ";

  /**
   * What it remembers.
   *
   * @param time the latest commit, in microseconds
   * @param truncated the version of the last truncate
   */
  record Reading(String newest, long time, long server, String truncated) {
    static final Reading NONE = new Reading("", 0, 0, "");
  }

  private final String note;
  private final Consumer<Remark> remarks;

  /** When each log after the first began. Places start again when a database is replaced. */
  private final List<Long> logs = new ArrayList<>();

  private Reading now;

  Clock(String table, Reading from, Memory memory, Consumer<Remark> remarks) {
    this.note = LOGS + table;
    this.remarks = remarks;
    now = from;
    Splitter.on(' ')
        .omitEmptyStrings()
        .split(memory.notes(note).getOrDefault(note, ""))
        .forEach(start -> logs.add(Long.valueOf(start)));
  }

  Reading reading() {
    return now;
  }

  /** The version of a message that comes now and tells no place. */
  String byArrival(long count) {
    int end = now.newest().indexOf('.');
    String place = end < 0 ? now.newest() : now.newest().substring(0, end);
    return digits(new StringBuilder(place).append('.'), count).toString();
  }

  /** For a tombstone that stands alone. Even the newest event is old when it comes again. */
  String stampTombstone(long count) {
    String version = byArrival(count);
    if (!now.newest().isEmpty()) {
      now = new Reading(version, now.time(), now.server(), now.truncated());
    }
    return version;
  }

  /** Null if a truncate has made it void. */
  @Nullable String stamp(Event event, long count) {
    Provenance from = event.provenance();
    String version = from.place().known() ? placed(from) : "";
    boolean doubted = !version.isEmpty() && version.compareTo(now.newest()) < 0;
    // PostgreSQL's snapshot lies beyond changes that were yet to commit, so its place bars nothing.
    boolean unplaced = version.isEmpty() || (event.copied() && !from.place().binlog() && !doubted);
    now =
        new Reading(
            doubted || unplaced ? now.newest() : version,
            Math.max(now.time(), from.committed()),
            doubted || from.server() == 0 ? now.server() : from.server(),
            now.truncated());
    version = unplaced ? byArrival(count) : version;
    return unlessVoid(event, version, doubted);
  }

  /** For an event that was unreadable when it came, and then would have had the given version. */
  @Nullable String stampLate(Event event, String arrival) {
    Provenance from = event.provenance();
    if (!from.place().known() || event.copied()) {
      return unlessVoid(event, arrival, true);
    }
    String version = version(from);
    if (version.compareTo(now.newest()) > 0) {
      now =
          new Reading(
              version, Math.max(now.time(), from.committed()), now.server(), now.truncated());
    }
    return unlessVoid(event, version, true);
  }

  private @Nullable String unlessVoid(Event event, String version, boolean doubted) {
    if (version.compareTo(now.truncated()) <= 0) {
      return null;
    }
    if (event.operation() == Event.Operation.TRUNCATE) {
      now = new Reading(now.newest(), now.time(), now.server(), version);
    }
    return doubted ? version + Versions.DOUBTED : version;
  }

  private String placed(Provenance from) {
    String version = version(from);
    boolean failedOver = from.server() != 0 && now.server() != 0 && from.server() != now.server();
    if (now.time() > 0
        && from.committed() >= now.time() + (failedOver ? 0 : NEW_LOG_AFTER_MICROS)
        && version.compareTo(now.newest()) < 0) {
      logs.add(now.time() + (from.committed() > now.time() ? 1 : 0));
      remarks.accept(
          new Remark.Note(note, logs.stream().map(String::valueOf).collect(joining(" "))));
      return version(from);
    }
    return version;
  }

  private String version(Provenance from) {
    int log = logs.size();
    while (log > 0 && from.committed() > 0 && from.committed() < logs.get(log - 1)) {
      log--;
    }
    return digits(
            digits(digits(new StringBuilder(32), log), from.place().major()), from.place().minor())
        .toString();
  }

  /** With its length first, so that the texts are in the order of the numbers. */
  private static StringBuilder digits(StringBuilder text, long number) {
    String hex = Long.toHexString(number);
    return text.append((char) ('@' + hex.length())).append(hex);
  }
}

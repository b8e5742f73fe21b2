package dev.starfeed.spark.control;

import dev.starfeed.loader.print.Json;
import dev.starfeed.loader.warehouse.JobStore;
import dev.starfeed.spark.zone.Zone;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The jobs, as files that are created once: one when a job is asked for, one for each attempt, and
 * one at its end. Creating is all the agreement that there needs to be, and one listing tells how
 * every job stands. Only a result may be amended, and a process that has read it need not learn of
 * that.
 */
final class ZoneJobs implements JobStore {
  /** Few enough that a listing is one request. */
  private static final int KEPT = 100;

  private static final String FOLDER = "jobs";
  private static final String ASKED = "asked";
  private static final String STARTED = "started-";
  private static final String ENDED = "ended";
  private static final Pattern PATH = Pattern.compile(FOLDER + "/(\\d{12})\\.([\\w-]+)");

  /**
   * What a file says.
   *
   * @param author tells a file that a repeated request has met from another process's
   * @param text the task or the result
   */
  record Event(UUID author, Instant at, String text, String askedBy, boolean queued) {
    static Event now(String text) {
      return new Event(UUID.randomUUID(), Instant.now(), text, "", false);
    }
  }

  private final Zone zone;
  private final Map<String, Event> known = new HashMap<>();

  ZoneJobs(Zone zone) {
    this.zone = zone;
  }

  @Override
  public synchronized Entry add(String task, String askedBy, boolean queued) {
    Event asked = new Event(UUID.randomUUID(), Instant.now(), task, askedBy, queued);
    NavigableMap<Long, Set<String>> jobs = list();
    long id = jobs.isEmpty() ? 1 : jobs.lastKey() + 1;
    while (!create(id, ASKED, asked)) {
      id++;
    }
    jobs.headMap(id - KEPT, true).forEach(this::forget);
    return new Entry(id, task, askedBy, queued, asked.at(), null, null, 0, null);
  }

  private void forget(long id, Set<String> events) {
    if (events.contains(ENDED) || !events.contains(ASKED)) {
      // This first, so that what a crash leaves is not taken for a job that has yet to run.
      zone.remove(path(id, ASKED));
      events.forEach(event -> zone.remove(path(id, event)));
    }
  }

  @Override
  public synchronized Optional<Entry> get(long id) {
    return entry(id, list().getOrDefault(id, Set.of()));
  }

  @Override
  public synchronized List<Entry> open() {
    return list().entrySet().stream()
        .filter(job -> !job.getValue().contains(ENDED))
        .flatMap(job -> entry(job.getKey(), job.getValue()).stream())
        .toList();
  }

  @Override
  public synchronized List<Entry> recent(int limit) {
    return list().descendingMap().entrySet().stream()
        .limit(limit)
        .flatMap(job -> entry(job.getKey(), job.getValue()).stream())
        .toList();
  }

  @Override
  public synchronized Optional<Entry> start(long id) {
    while (true) {
      Optional<Entry> open = get(id).filter(job -> job.result() == null);
      if (open.isEmpty()) {
        return open;
      }
      String attempt = STARTED + (open.get().attempts() + 1);
      if (create(id, attempt, Event.now(""))) {
        return entry(id, Set.of(ASKED, attempt));
      }
    }
  }

  @Override
  public synchronized void end(long id, int attempt, String result) {
    if (get(id).filter(job -> job.result() == null && job.attempts() == attempt).isPresent()) {
      create(id, ENDED, Event.now(result));
    }
  }

  @Override
  public synchronized void amend(long id, String result) {
    read(id, ENDED)
        .map(ended -> new Event(ended.author(), ended.at(), result, "", false))
        .ifPresent(
            amended -> {
              zone.write(path(id, ENDED), Json.write(amended));
              known.put(path(id, ENDED), amended);
            });
  }

  private boolean create(long id, String name, Event event) {
    return zone.create(path(id, name), Json.write(event))
        || read(id, name).filter(event::equals).isPresent();
  }

  /** The events of each job. */
  private NavigableMap<Long, Set<String>> list() {
    List<String> paths = zone.list(FOLDER);
    known.keySet().retainAll(Set.copyOf(paths));
    NavigableMap<Long, Set<String>> jobs = new TreeMap<>();
    for (String path : paths) {
      Matcher parts = PATH.matcher(path);
      if (parts.matches()) {
        jobs.computeIfAbsent(Long.valueOf(parts.group(1)), id -> new HashSet<>())
            .add(parts.group(2));
      }
    }
    return jobs;
  }

  private Optional<Entry> entry(long id, Set<String> events) {
    int attempts =
        events.stream()
            .filter(event -> event.matches(STARTED + "\\d{1,9}"))
            .mapToInt(event -> Integer.parseInt(event.substring(STARTED.length())))
            .max()
            .orElse(0);
    Optional<Event> started = attempts > 0 ? read(id, STARTED + attempts) : Optional.empty();
    Optional<Event> ended = events.contains(ENDED) ? read(id, ENDED) : Optional.empty();
    return read(id, ASKED)
        .map(
            asked ->
                new Entry(
                    id,
                    asked.text(),
                    asked.askedBy(),
                    asked.queued(),
                    asked.at(),
                    started.map(Event::at).orElse(null),
                    ended.map(Event::at).orElse(null),
                    attempts,
                    ended.map(Event::text).orElse(null)));
  }

  private Optional<Event> read(long id, String name) {
    return Optional.ofNullable(
        known.computeIfAbsent(
            path(id, name), path -> Notes.read(zone, path, Event.class).orElse(null)));
  }

  private static String path(long id, String event) {
    return String.format(Locale.ROOT, "%s/%012d.%s", FOLDER, id, event);
  }
}

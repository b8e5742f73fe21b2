package dev.starfeed.spark.control;

import dev.starfeed.ddl.problem.ProblemException;
import dev.starfeed.loader.print.Json;
import dev.starfeed.loader.warehouse.Roster;
import dev.starfeed.spark.zone.Zone;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A file for each daemon, which it rewrites as it signs and removes as it ends. */
final class ZoneRoster implements Roster {
  private static final Logger LOG = LoggerFactory.getLogger(ZoneRoster.class);

  private static final String FOLDER = "daemons";
  private static final Duration LATE = Duration.ofSeconds(2);
  private static final Duration GONE = Duration.ofSeconds(10);
  private static final Duration FORGOTTEN = Duration.ofMinutes(1);

  /** A daemon of another pipeline that names this schema is about to be refused, and counts not. */
  record Signed(String pipeline, Instant at, String report) {}

  private final Zone zone;
  private final Lease lease;
  private final String pipeline;
  private final Map<String, Signed> own = new HashMap<>();
  private boolean left;

  ZoneRoster(Zone zone, Lease lease, String pipeline) {
    this.zone = zone;
    this.lease = lease;
    this.pipeline = pipeline;
  }

  @Override
  public synchronized void sign(UUID id, String report) {
    if (!left) {
      String path = FOLDER + "/" + id;
      Signed signed = new Signed(pipeline, Instant.now(), report);
      own.put(path, signed);
      zone.write(path, Json.write(signed));
    }
  }

  @Override
  public synchronized List<String> reports() {
    List<String> reports = new ArrayList<>();
    for (String path : zone.list(FOLDER)) {
      Optional<Signed> signed =
          Optional.ofNullable(own.get(path)).or(() -> Notes.read(zone, path, Signed.class));
      Duration age = signed.map(it -> Duration.between(it.at(), Instant.now())).orElse(FORGOTTEN);
      if (age.compareTo(GONE) < 0 && signed.orElseThrow().pipeline().equals(pipeline)) {
        reports.add(signed.orElseThrow().report());
        if (age.compareTo(LATE) > 0) {
          // A command that waits for a dead daemon need not then wait for its lease all over again.
          lease.watch();
        }
      } else if (age.compareTo(FORGOTTEN) >= 0 && !own.isEmpty()) {
        zone.remove(path);
      }
    }
    return reports;
  }

  @Override
  public boolean isWriter() {
    return lease.held();
  }

  synchronized void leave() {
    left = true;
    try {
      own.keySet().forEach(zone::remove);
    } catch (ProblemException e) {
      LOG.debug("Could not withdraw the daemon's signature, which will run out instead", e);
    }
  }
}

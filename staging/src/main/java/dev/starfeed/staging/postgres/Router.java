package dev.starfeed.staging.postgres;

import static com.google.common.base.Verify.verify;
import static java.util.Objects.requireNonNull;

import dev.starfeed.staging.change.ChangeBuffer;
import dev.starfeed.staging.change.CommitClock;
import dev.starfeed.staging.change.Position;
import dev.starfeed.staging.change.Route;
import dev.starfeed.staging.change.Row;
import dev.starfeed.staging.postgres.catalog.Layouts;
import dev.starfeed.staging.postgres.catalog.Layouts.Layout;
import dev.starfeed.staging.postgres.log.LogListener;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Leads the log's changes into the buffer, up to the stream's end. */
final class Router implements LogListener {
  /** The place keeps the date of the last change, from which the next reading's clock starts. */
  private record Point(LogPosition place, Instant time) implements ChangeBuffer.CommitPoint {
    @Override
    public Position position() {
      return place.position();
    }
  }

  private final ChangeBuffer buffer;
  private final Layouts layouts;
  private final CommitClock clock;
  private final LogPosition after;
  private final @Nullable LogPosition through;
  private final Map<Long, Layout> byRelation = new HashMap<>();
  private long messages;
  private boolean changed;
  private long lastChange;

  Router(
      ChangeBuffer buffer,
      Layouts layouts,
      CommitClock clock,
      LogPosition after,
      @Nullable LogPosition through) {
    this.buffer = buffer;
    this.layouts = layouts;
    this.clock = clock;
    this.after = after;
    this.through = through;
    lastChange = after.changed();
  }

  /** About how many messages the server has sent, erring on the high side. */
  long messages() {
    return messages;
  }

  @Override
  public void relation(long oid, List<String> columns) {
    messages += 1 + columns.size();
    byRelation.put(oid, layouts.of(oid, columns));
  }

  @Override
  public void insert(long relation, Row row) {
    for (Route route : routes(relation)) {
      buffer.insert(route, row);
    }
  }

  @Override
  public void update(long relation, @Nullable Row old, Row row) {
    for (Route route : routes(relation)) {
      buffer.update(route, old, row);
    }
  }

  @Override
  public void delete(long relation, Row old) {
    for (Route route : routes(relation)) {
      buffer.delete(route, old);
    }
  }

  @Override
  public void truncate(long relation) {
    routes(relation).forEach(buffer::truncate);
  }

  @Override
  public void commit(long lsn, Instant time) {
    messages += 3;
    verify(lsn > after.lsn(), "the server sent a commit from before the start");
    if (through != null && lsn > through.lsn()) {
      buffer.end(point(through, through.lsn(), clock.reach(through.time()), lsn, time));
    } else {
      lastChange = changed ? lsn : lastChange;
      buffer.commit(point(after, lsn, changed ? clock.date(time) : clock.reach(time), lsn, time));
    }
    changed = false;
  }

  private Point point(LogPosition log, long lsn, Instant date, long witness, Instant logged) {
    LogPosition place = log.later(lsn, clock.lastChange()).changedAt(lastChange);
    return new Point(place.witnessedBy(witness, logged), date);
  }

  private List<Route> routes(long relation) {
    messages++;
    Layout layout = requireNonNull(byRelation.get(relation));
    if (!layout.unreadable().isEmpty()) {
      layout.unreadable().forEach(buffer::stale);
    }
    changed |= !layout.routes().isEmpty();
    return layout.routes();
  }
}

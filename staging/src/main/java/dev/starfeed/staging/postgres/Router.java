package dev.starfeed.staging.postgres;

import static com.google.common.base.Verify.verify;
import static java.util.Objects.requireNonNull;

import dev.starfeed.ddl.source.Capture;
import dev.starfeed.staging.change.ChangeBuffer;
import dev.starfeed.staging.change.CommitClock;
import dev.starfeed.staging.change.Gap;
import dev.starfeed.staging.change.Position;
import dev.starfeed.staging.change.Route;
import dev.starfeed.staging.change.Row;
import dev.starfeed.staging.postgres.catalog.Layouts;
import dev.starfeed.staging.postgres.catalog.Layouts.Layout;
import dev.starfeed.staging.postgres.catalog.Xid;
import dev.starfeed.staging.postgres.log.LogListener;
import dev.starfeed.staging.postgres.timeline.Membership;
import dev.starfeed.staging.postgres.timeline.Relabeling;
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
  private final List<Capture> captures;
  private final Layouts layouts;
  private final Relabeling relabeling;
  private final CommitClock clock;
  private final LogPosition after;
  private final @Nullable LogPosition through;
  private final Map<Long, Layout> byRelation = new HashMap<>();
  private @Nullable Membership membership;
  private LogPosition reached;
  private long transaction;
  private long messages;
  private boolean changed;
  private long lastChange;

  Router(
      ChangeBuffer buffer,
      List<Capture> captures,
      Layouts layouts,
      Relabeling relabeling,
      CommitClock clock,
      LogPosition after,
      @Nullable LogPosition through) {
    this.buffer = buffer;
    this.captures = captures;
    this.layouts = layouts;
    this.relabeling = relabeling;
    this.clock = clock;
    this.after = after;
    this.through = through;
    lastChange = after.changed();
    reached = after;
  }

  /** About how many messages the server has sent, erring on the high side. */
  long messages() {
    return messages;
  }

  /** Needs a reader that tells of each transaction's beginning. */
  void follow(Membership regrouped) {
    membership = regrouped;
  }

  @Override
  public void begin(Xid xid) {
    if (relabeling.enter(xid)) {
      buffer.cut();
    }
    if (membership != null) {
      if (membership.precede(transaction, buffer)) {
        // The log gives no time for a transaction that it lacks.
        buffer.commit(new Point(reached, clock.date(Instant.EPOCH)));
      }
      changed = membership.enter(transaction, buffer);
    }
  }

  @Override
  public void relation(long oid, String schema, String name, List<String> columns) {
    messages += 1 + columns.size();
    byRelation.put(oid, layouts.of(oid, columns));
    for (Capture capture : captures) {
      // It has got its name back, so the catalog shows nothing of the table that stood in for it.
      if (Membership.isRenamed(capture, oid, schema, name) && layouts.keepsItsName(capture)) {
        buffer.gap(capture.name(), Gap.OUTDATED);
      }
    }
  }

  @Override
  public void insert(long relation, Row row) {
    for (Route route : routes(relation)) {
      buffer.insert(route, relabeled(route, row));
    }
  }

  @Override
  public void update(long relation, @Nullable Row old, Row row) {
    for (Route route : routes(relation)) {
      buffer.update(route, old == null ? null : relabeled(route, old), relabeled(route, row));
    }
  }

  @Override
  public void delete(long relation, Row old) {
    for (Route route : routes(relation)) {
      buffer.delete(route, relabeled(route, old));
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
      Point point = point(after, lsn, changed ? clock.date(time) : clock.reach(time), lsn, time);
      reached = point.place();
      buffer.commit(point);
    }
    changed = false;
    transaction++;
  }

  private Point point(LogPosition log, long lsn, Instant date, long witness, Instant logged) {
    LogPosition place = log.later(lsn, clock.lastChange()).changedAt(lastChange);
    return new Point(place.witnessedBy(witness, logged), date);
  }

  private List<Route> routes(long relation) {
    messages++;
    Layout layout = requireNonNull(byRelation.get(relation));
    if (!layout.unreadable().isEmpty()) {
      layout.unreadable().forEach(table -> buffer.gap(table, Gap.LAGGING));
    }
    List<Route> routes =
        membership == null ? layout.routes() : membership.open(layout.routes(), transaction);
    changed |= !routes.isEmpty();
    return routes;
  }

  private Row relabeled(Route route, Row row) {
    Row today = relabeling.apply(route, row);
    if (relabeling.takeGuess()) {
      buffer.gap(captures.get(route.capture()).name(), Gap.OUTDATED);
    }
    return today;
  }
}

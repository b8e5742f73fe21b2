package dev.starfeed.staging.poll;

import static java.util.stream.Collectors.toSet;

import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.source.Capture;
import dev.starfeed.ddl.source.SourceExtension;
import dev.starfeed.ddl.source.SourceTable;
import dev.starfeed.ddl.source.TableName;
import dev.starfeed.staging.change.Position;
import dev.starfeed.staging.change.Remark;
import dev.starfeed.staging.source.ChangeStream;
import dev.starfeed.staging.source.Snapshot;
import dev.starfeed.staging.source.Source;
import dev.starfeed.staging.source.SourceContext;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A source without a log. Its changes are the differences between what it reads and what the
 * warehouse holds, so it keeps nothing at the source and has nothing to lose.
 *
 * <p>A command describes tables, copies some and drains the changes of all. One {@link Reading}
 * serves all three, so that they agree.
 */
public final class PolledSource implements Source {
  private final SourceContext context;
  private final Timetable timetable;
  private final Poller poller;
  private final AtomicInteger catalogVersion = new AtomicInteger();
  private @Nullable Look look;

  public PolledSource(SourceContext context, Timetable timetable, Poller poller) {
    this.context = context;
    this.timetable = timetable;
    this.poller = poller;
  }

  @Override
  public List<Listed> relations() {
    // Every command begins here, and must not see what an earlier one has read.
    endLook();
    return poller.relations();
  }

  @Override
  public List<SourceTable> describe(Collection<TableName> tables) {
    return tables.stream().flatMap(table -> look().describe(table).stream()).toList();
  }

  @Override
  public List<SourceExtension> extensions() {
    return poller.extensions();
  }

  @Override
  public Map<String, String> mysqlCollations(TableName table) {
    return poller.mysqlCollations(table);
  }

  @Override
  public List<String> alwaysCaptured(TableName table) {
    return poller.alwaysCaptured(table);
  }

  @Override
  public List<Problem> check(List<Capture> captures) {
    return poller.check(captures);
  }

  @Override
  public List<Problem> checkSnapshot(List<Capture> captures) {
    return check(captures);
  }

  @Override
  public List<Problem> warnings() {
    return List.of();
  }

  @Override
  public void publish(String subscription, List<SourceTable> tables) {}

  @Override
  public Snapshot subscribe(String subscription) {
    return new Copy(look(), false, this::endLook);
  }

  @Override
  public Snapshot snapshot(String subscription) {
    // The look stays open for the changes that lead up to it.
    return new Copy(look(), false, () -> {});
  }

  @Override
  public Snapshot lastSnapshot(String subscription) {
    return new Copy(look(), true, () -> {});
  }

  @Override
  public Snapshot snapshot() {
    return new Copy(look(), true, this::endLook);
  }

  @Override
  public Optional<Problem> lost(String subscription, Position position) {
    return Optional.empty();
  }

  @Override
  public Set<TableName> stale(String subscription, List<Capture> captures) {
    return captures.stream()
        .filter(capture -> !look().fits(capture))
        .map(Capture::name)
        .collect(toSet());
  }

  @Override
  public String catalogVersion(String subscription, List<Capture> captures) {
    return catalogVersion.toString();
  }

  @Override
  public Position barrier() {
    return Point.after(Instant.now()).position();
  }

  @Override
  public void heartbeat() {}

  @Override
  public ChangeStream changes(
      String subscription,
      List<Capture> captures,
      Position after,
      @Nullable Position through,
      long lastTransaction) {
    PollStream stream = new PollStream(context, poller, captures, after, lastTransaction);
    Look handedOver = look();
    look = null;
    if (through == null) {
      stream.startScheduled(handedOver, timetable, catalogVersion::incrementAndGet);
    } else {
      stream.startOnce(handedOver, through);
    }
    return stream;
  }

  @Override
  public OptionalLong retainedBytes(String subscription) {
    return OptionalLong.empty();
  }

  @Override
  public void unsubscribe(String subscription) {}

  @Override
  public void cancel() {
    poller.cancel();
  }

  @Override
  public void close() {
    endLook();
    poller.close();
  }

  private Look look() {
    if (look == null) {
      look = new Look(poller.open(), context.memory());
    }
    return look;
  }

  private void endLook() {
    Look open = look;
    look = null;
    if (open != null) {
      open.close();
    }
  }

  private final class Copy implements Snapshot {
    private final Look seen;
    private final boolean afresh;
    private final Runnable closing;
    private final Remarks remarks = new Remarks(context.where());

    Copy(Look seen, boolean afresh, Runnable closing) {
      this.afresh = afresh;
      this.seen = seen;
      this.closing = closing;
    }

    @Override
    public Position position() {
      return Point.after(seen.time()).position();
    }

    @Override
    public Instant time() {
      return seen.time();
    }

    @Override
    public List<Slice> slices(List<Capture> captures) {
      Reading reading = seen.reading();
      return captures.stream()
          .map(
              capture ->
                  afresh
                      ? reading.slicesAfresh(capture, remarks)
                      : reading.slices(capture, remarks))
          .flatMap(List::stream)
          .toList();
    }

    @Override
    public List<Remark> remarks() {
      return remarks.all();
    }

    @Override
    public void close() {
      closing.run();
    }
  }
}

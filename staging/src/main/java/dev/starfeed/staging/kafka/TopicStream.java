package dev.starfeed.staging.kafka;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.starfeed.ddl.source.Capture;
import dev.starfeed.ddl.source.Versions;
import dev.starfeed.staging.change.ChangeBuffer;
import dev.starfeed.staging.change.Chunk;
import dev.starfeed.staging.change.Position;
import dev.starfeed.staging.change.Remark;
import dev.starfeed.staging.change.Route;
import dev.starfeed.staging.kafka.event.Event;
import dev.starfeed.staging.kafka.event.Shape;
import dev.starfeed.staging.kafka.event.TextRow;
import dev.starfeed.staging.source.ChangeStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The changes on some topics, read on a thread of their own. */
final class TopicStream implements ChangeStream, Sink {
  private static final Duration PAUSE = Duration.ofMillis(200);

  private record Point(Supplier<Progress> progress, Instant time)
      implements ChangeBuffer.CommitPoint {
    @Override
    public Position position() {
      return new Position(Progress.write(progress.get()));
    }
  }

  private final ChangeBuffer buffer;
  private final List<Route> routes = new ArrayList<>();
  private final int[] versions;
  private final GroupReport group;
  private final Thread reader;

  TopicStream(
      Topics topics,
      List<Shape> tables,
      List<Capture> captures,
      Progress from,
      @Nullable Extents through,
      long lastTransaction,
      GroupReport group) {
    this.group = group;
    buffer = new ChangeBuffer(captures, lastTransaction);
    versions =
        captures.stream().mapToInt(capture -> capture.columns().indexOf(Versions.COLUMN)).toArray();
    for (Capture capture : captures) {
      routes.add(
          new Route(routes.size(), IntStream.range(0, capture.columns().size()).toArray(), 0));
    }
    reader =
        new Thread(
            () ->
                read(
                    () -> new Pass(topics, tables, captures, from, through, this), through != null),
            "starfeed-kafka");
    reader.setDaemon(true);
    reader.start();
  }

  private void read(Supplier<Pass> opening, boolean finite) {
    try (Pass pass = opening.get()) {
      pass.retry();
      if (finite) {
        Progress reached = pass.readAll();
        buffer.end(new Point(() -> reached, Instant.now()));
      } else {
        pass.follow();
      }
    } catch (InterruptedException closed) {
      buffer.fail(new CancellationException());
    } catch (RuntimeException | Error e) {
      buffer.fail(e);
    }
  }

  @Override
  public void put(int capture, Change change) {
    Route route = routes.get(capture);
    TextRow row = change.row();
    TextRow old = change.old();
    if (versions[capture] >= 0) {
      row.set(versions[capture], change.version());
      if (old != null) {
        old.set(versions[capture], change.version());
      }
    }
    switch (change.operation()) {
      case DELETE -> buffer.delete(route, row);
      case TRUNCATE -> buffer.truncate(route, row);
      default -> {
        if (change.operation() != Event.Operation.UPDATE && old == null && row.isWhole()) {
          buffer.insert(route, row);
        } else {
          buffer.update(route, old, row);
        }
      }
    }
    awaitRoom();
  }

  @Override
  public void remark(Remark remark) {
    buffer.remark(remark);
    awaitRoom();
  }

  @Override
  public void commit(Supplier<Progress> progress, Instant time) {
    buffer.commit(new Point(progress, time));
  }

  private void awaitRoom() {
    try {
      while (!buffer.pause(PAUSE)) {
        // The loader is behind.
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  @Override
  public @Nullable Chunk poll(Duration patience) throws InterruptedException {
    return buffer.poll(patience);
  }

  @Override
  public void acknowledge(Position position) {
    group.report(Progress.read(position.text(), Progress.class));
  }

  @Override
  public void close() {
    reader.interrupt();
    Uninterruptibles.joinUninterruptibly(reader);
    group.flush();
  }
}

package dev.starfeed.staging.mysql.debezium;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.staging.debezium.Engine;
import dev.starfeed.staging.mysql.binlog.Dump;
import dev.starfeed.staging.mysql.binlog.Offset;
import dev.starfeed.staging.mysql.binlog.Transaction;
import dev.starfeed.staging.mysql.catalog.QualifiedName;
import dev.starfeed.staging.mysql.layout.Layout;
import dev.starfeed.staging.mysql.server.MysqlUrl;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Debezium's records, handed to one thread transaction by transaction. */
public final class DecodedLog implements AutoCloseable {
  /** Debezium has stopped at rows that it could not decode. It may have dropped earlier ones. */
  public static final class Undecodable extends Exception {
    private static final long serialVersionUID = 1L;

    // Without its cause, which quotes rows.
    Undecodable(Throwable failure) {
      super(Throwables.getRootCause(failure).getClass().getName());
    }
  }

  /** Debezium says nothing when the server closes its connection. Its heartbeats just stop. */
  private static final Duration SILENCE = Duration.ofSeconds(20);

  private static final Duration STARTING = Duration.ofSeconds(90);
  private static final String DECODING_FAILED = "Error processing binlog event";
  private static final String HEARTBEAT = "io.debezium.connector.common.Heartbeat";

  private final MysqlUrl url;
  private final Engine engine;
  private final Deque<SourceRecord> taken = new ArrayDeque<>();
  private Offset lastOffset;

  private final Object handover = new Object();
  private List<SourceRecord> waiting = List.of();
  private @Nullable SourceRecord heartbeat;
  private @Nullable Throwable failure;
  private boolean heard;
  private boolean closed;

  /** Starts at a place between transactions, where the tables have these layouts. */
  public DecodedLog(
      MysqlUrl url, Offset from, List<Layout> layouts, Map<QualifiedName, Set<String>> columns) {
    this.url = url;
    lastOffset = from;
    engine =
        Engine.start(
            ConnectorSettings.of(url, columns),
            new Engine.Start(Map.of("file", from.file(), "pos", from.bytes())),
            new StartingLayouts.Attachment(layouts),
            new Receiver());
  }

  /** The transaction's next row or schema change, or null. Those of earlier ones are dropped. */
  public @Nullable SourceRecord next(Transaction transaction)
      throws InterruptedException, Undecodable {
    while (true) {
      if (taken.isEmpty()) {
        take();
      }
      SourceRecord record = taken.element();
      // Inside a transaction this is its beginning. MySQL's lone statements give their end.
      Offset offset = offset(record);
      Offset end = transaction.end().offset();
      if (isHeartbeat(record)) {
        if (!offset.isBefore(end) || followsLoneStatement(record, transaction)) {
          return null;
        }
      } else if (end.isBefore(offset)
          || (end.equals(offset) && !endsLoneStatement(record, transaction))) {
        return null;
      }
      taken.remove();
      if (!isHeartbeat(record) && !offset.isBefore(transaction.begin())) {
        return record;
      }
    }
  }

  /** On MariaDB the offset stays at a lone statement's beginning, and only counts events on. */
  private boolean followsLoneStatement(SourceRecord record, Transaction transaction) {
    return transaction.rowEvents().isEmpty()
        && !lastOffset.isBefore(transaction.begin())
        && event(record) > 1;
  }

  private static boolean endsLoneStatement(SourceRecord record, Transaction transaction) {
    return transaction.rowEvents().isEmpty() && isSchemaChange(record) && event(record) == 0;
  }

  /** The number of the record's event within its transaction. */
  public static long event(SourceRecord record) {
    return record.sourceOffset().get("event") instanceof Number number ? number.longValue() : 0;
  }

  public static boolean isSchemaChange(SourceRecord record) {
    return record.valueSchema().field("ddl") != null;
  }

  private static boolean isHeartbeat(SourceRecord record) {
    return HEARTBEAT.equals(record.valueSchema().name());
  }

  private Offset offset(SourceRecord record) {
    Map<String, ?> offset = record.sourceOffset();
    String file = (String) requireNonNull(offset.get("file"));
    long bytes = ((Number) requireNonNull(offset.get("pos"))).longValue();
    if (!file.equals(lastOffset.file())) {
      lastOffset = Offset.of(file, bytes);
    } else if (bytes != lastOffset.bytes()) {
      lastOffset = lastOffset.at(bytes);
    }
    return lastOffset;
  }

  private void take() throws InterruptedException, Undecodable {
    synchronized (handover) {
      long deadline = System.nanoTime() + (heard ? SILENCE : STARTING).toNanos();
      while (waiting.isEmpty() && heartbeat == null) {
        if (failure != null) {
          throwExplained(failure);
        } else if (deadline - System.nanoTime() <= 0) {
          throw Problem.outage(
                  url + " has stopped sending its binlog",
                  url.where(),
                  "Check that the server is up, and that nothing ends its replicas' connections")
              .exception();
        }
        TimeUnit.NANOSECONDS.timedWait(handover, deadline - System.nanoTime());
      }
      taken.addAll(waiting);
      if (heartbeat != null) {
        taken.add(heartbeat);
      }
      waiting = List.of();
      heartbeat = null;
      handover.notifyAll();
    }
  }

  private void throwExplained(Throwable ended) throws Undecodable {
    for (Throwable cause : Throwables.getCausalChain(ended)) {
      if (cause instanceof Error error) {
        throw error;
      } else if (cause instanceof SQLException refusal) {
        throw url.explain(refusal);
      } else if (cause instanceof IOException || cause instanceof TimeoutException) {
        throw url.explain(Dump.asSql(cause));
      }
    }
    if (Throwables.getCausalChain(ended).stream()
        .anyMatch(cause -> DECODING_FAILED.equals(cause.getMessage()))) {
      throw new Undecodable(ended);
    }
    throw Problem.outage(
            "Debezium could not read the binlog: " + Throwables.getRootCause(ended).getMessage(),
            url.where(),
            "Run starfeed check")
        .exception(ended);
  }

  @Override
  public void close() {
    synchronized (handover) {
      closed = true;
      handover.notifyAll();
    }
    engine.close();
  }

  private final class Receiver implements Engine.Records {
    /** Only the latest heartbeat is kept, so that Debezium keeps up while no rows are wanted. */
    @Override
    public void accept(List<SourceRecord> batch) throws InterruptedException {
      if (batch.isEmpty()) {
        return;
      }
      List<SourceRecord> changes = batch.stream().filter(record -> !isHeartbeat(record)).toList();
      SourceRecord last = Iterables.getLast(batch);
      synchronized (handover) {
        while (!changes.isEmpty() && !waiting.isEmpty() && !closed) {
          handover.wait();
        }
        waiting = changes.isEmpty() ? waiting : changes;
        heartbeat = isHeartbeat(last) ? last : null;
        heard = true;
        handover.notifyAll();
      }
    }

    @Override
    public void ended(@Nullable Throwable cause) {
      synchronized (handover) {
        failure = cause != null ? cause : new IOException("Debezium has stopped");
        handover.notifyAll();
      }
    }
  }
}

package dev.starfeed.staging.postgres.debezium;

import static java.util.Objects.requireNonNull;

import dev.starfeed.staging.change.CopyText;
import dev.starfeed.staging.change.Row;
import dev.starfeed.staging.postgres.log.LogListener;
import io.debezium.connector.postgresql.connection.ReplicationMessage;
import io.debezium.connector.postgresql.connection.ReplicationStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Passes Debezium's decoded messages to the listener. */
final class Messages {
  private final LogListener listener;
  private final Map<String, Long> oids = new HashMap<>();

  Messages(LogListener listener) {
    this.listener = listener;
  }

  void relation(String table, long oid, List<String> columns) {
    oids.put(table, oid);
    listener.relation(oid, columns);
  }

  void pass(ReplicationMessage message, ReplicationStream from) {
    switch (message.getOperation()) {
      case INSERT -> listener.insert(oid(message), new Columns(message.getNewTupleList()));
      case UPDATE -> {
        List<ReplicationMessage.Column> old = message.getOldTupleList();
        listener.update(
            oid(message),
            old == null ? null : new Columns(old),
            new Columns(message.getNewTupleList()));
      }
      case DELETE -> listener.delete(oid(message), new Columns(message.getOldTupleList()));
      case TRUNCATE -> listener.truncate(oid(message));
      // The server sends a commit at the position of its record's end.
      case COMMIT -> listener.commit(from.lastReceivedLsn().asLong(), message.getCommitTime());
      default -> {}
    }
  }

  private long oid(ReplicationMessage message) {
    return requireNonNull(oids.get(message.getTable()));
  }

  private record Columns(List<ReplicationMessage.Column> columns) implements Row {
    @Override
    public Field field(int index) {
      if (columns.get(index).isToastedColumn()) {
        return Field.UNSENT;
      }
      return text(index) == null ? Field.NULL : Field.PRESENT;
    }

    @Override
    public void write(int index, CopyText out) {
      out.value(requireNonNull(text(index)));
    }

    @Override
    public boolean sameText(int index, Row other) {
      return other instanceof Columns that && Objects.equals(text(index), that.text(index));
    }

    private @Nullable String text(int index) {
      return (String) columns.get(index).getValue(null, true);
    }
  }
}

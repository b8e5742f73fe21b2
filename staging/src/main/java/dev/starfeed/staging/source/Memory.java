package dev.starfeed.staging.source;

import dev.starfeed.ddl.source.Capture;
import dev.starfeed.ddl.source.TableName;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.staging.change.Position;
import dev.starfeed.staging.change.Remark;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * What the warehouse holds for one source, as last committed. Any thread may ask, one at a time.
 * Before the first run it is empty.
 */
public interface Memory {
  /** The notes whose keys begin with a prefix, in the order of their keys. */
  Map<String, String> notes(String prefix);

  /**
   * Commits a note at once, apart from any batch. Only the writer's notes are kept, so that {@code
   * check} and {@code plan} change nothing.
   */
  void note(Remark.Note note);

  /** The time of the last commit or snapshot that is loaded. */
  default Optional<Instant> loadedThrough() {
    return Optional.empty();
  }

  /** The place in the source's log up to which it is loaded. */
  default Optional<Position> position() {
    return Optional.empty();
  }

  /** What the stored star takes from a table, with the table as it was described then. */
  Optional<Capture> stored(TableName table);

  /**
   * Writes some captured columns of the rows that are held of a stored table, in COPY's text format
   * and in no order. Instants are in UTC.
   */
  void held(TableName table, List<String> columns, OutputStream out) throws IOException;

  /** Whether the warehouse is a PostgreSQL, without which nothing may be {@link #ask}ed. */
  default boolean isPostgres() {
    return true;
  }

  /**
   * The one value that a query gives over the rows that are held of a stored table, however long it
   * takes.
   *
   * @param query makes it from the table's name in the warehouse
   */
  String ask(TableName table, UnaryOperator<Sql> query);

  /** Hands over what is listed as unreadable, oldest first. */
  void unreadable(Consumer<Remark.Unreadable> each);
}

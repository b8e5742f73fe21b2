package dev.starfeed.staging.poll;

import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.source.Capture;
import dev.starfeed.ddl.source.SourceExtension;
import dev.starfeed.ddl.source.TableName;
import dev.starfeed.staging.source.Source;
import java.util.List;
import java.util.Map;

/** A system whose tables can only be read as they are now. {@link PolledSource} does the rest. */
public interface Poller extends AutoCloseable {
  /** As {@link Source#relations}. */
  List<Source.Listed> relations();

  /** Begins a look at the system. At most one is open at a time. */
  Reading open();

  /** As {@link Source#extensions}. */
  default List<SourceExtension> extensions() {
    return List.of();
  }

  /** As {@link Source#mysqlCollations}. */
  default Map<String, String> mysqlCollations(TableName table) {
    return Map.of();
  }

  /** As {@link Source#alwaysCaptured}. */
  default List<String> alwaysCaptured(TableName table) {
    return List.of();
  }

  /** As {@link Source#check}. */
  default List<Problem> check(List<Capture> captures) {
    return List.of();
  }

  /** Makes what another thread is reading fail soon. Later readings work. */
  default void cancel() {}

  @Override
  default void close() {}
}

package dev.starfeed.loader.warehouse;

import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.source.SourceColumn;
import dev.starfeed.ddl.source.TableName;
import java.util.List;
import java.util.Map;

/** Gives source columns their types in the warehouse. */
public interface Types {
  /** The column as selects see it. */
  Column column(TableName table, SourceColumn column);

  /**
   * The warehouse's names for the users' types seen so far, by the ways that a source names them.
   */
  default Map<List<String>, String> counterparts() {
    return Map.of();
  }

  /** What is wrong with the settings, once all columns have been seen. */
  default List<Problem> problems() {
    return List.of();
  }
}

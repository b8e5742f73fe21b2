package dev.starfeed.loader.warehouse;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a user's query, as they arrive. Columns count from 0. If the query fails on the way,
 * they throw a {@link WarehouseException}.
 */
public interface ResultRows {
  List<ResultColumn> columns();

  /** The same under names that differ, even where case is ignored, as a file needs them. */
  default List<ResultColumn> distinctColumns() {
    return ResultColumn.distinct(columns(), String.CASE_INSENSITIVE_ORDER);
  }

  boolean next();

  /** A value as PostgreSQL spells it. */
  @Nullable String text(int column);

  /** A {@code bytea} that is not NULL. */
  byte[] bytes(int column);
}

package dev.starfeed.loader.warehouse;

import com.google.common.collect.ImmutableListMultimap;
import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.sql.Sql;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the warehouse's catalog says of the tables in the star's schema. */
public interface Catalog {
  /** A table that is not there has none. */
  ImmutableListMultimap<Sql, Column> columns(List<Sql> tables);

  default List<Column> columns(Sql table) {
    return columns(List.of(table)).get(table);
  }

  /** A column as {@link #columns} would give it back. */
  default Column listed(Column column) {
    return column;
  }

  /** The names of the tables, views and other relations. */
  Set<String> relations();

  /** The tables that some pipeline has marked as its own, each with its mark. */
  Map<String, String> marks();

  /** Inside the caller's transaction. */
  void mark(Target target, String mark);

  /** The views that keep a column from being changed. */
  default List<String> viewsOf(Sql table, String column) {
    return List.of();
  }

  /** Forgets what it has learnt so far, as users may have changed it. */
  default void refresh() {}
}

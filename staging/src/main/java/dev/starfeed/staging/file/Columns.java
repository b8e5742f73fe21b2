package dev.starfeed.staging.file;

import dev.starfeed.staging.file.type.ColumnType;
import dev.starfeed.staging.file.type.Convention;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A table's columns as its files have shown them. It is stored as JSON, which keeps them steady.
 *
 * @param aliases the columns of JSON fields whose plain names were taken by others in their rows
 */
record Columns(List<Column> all, Map<String, String> aliases) {
  static final Columns NONE = new Columns(List.of(), Map.of());

  /**
   * One column.
   *
   * @param type null until it has had a value; it counts as text till then
   * @param convention the one that its values last showed
   */
  record Column(String name, @Nullable String type, @Nullable Convention convention) {
    ColumnType columnType() {
      return type == null ? ColumnType.TEXT : ColumnType.parse(type).orElseThrow();
    }
  }

  List<String> names() {
    return all.stream().map(Column::name).toList();
  }

  Optional<Column> named(String name) {
    return all.stream().filter(column -> column.name().equals(name)).findFirst();
  }

  /** Whether a row is written in the same way under both. */
  boolean writesAs(Columns other) {
    return names().equals(other.names())
        && aliases.equals(other.aliases)
        && all.stream()
            .map(Column::columnType)
            .toList()
            .equals(other.all.stream().map(Column::columnType).toList());
  }
}

package dev.starfeed.spark.select;

import com.google.common.collect.Streams;
import java.util.List;

/**
 * A printed query.
 *
 * @param labels what the text calls the columns
 * @param columns under the names by which the user's text reads them
 */
record Rows(String sql, List<String> labels, List<Value> columns) {
  Rows(String sql, List<Value> columns) {
    this(sql, columns.stream().map(Value::name).toList(), columns);
  }

  Rows renamed(List<String> names) {
    if (names.isEmpty()) {
      return this;
    } else if (names.size() != columns.size()) {
      throw Refusal.mistake(
          names.size() + " names are given to " + columns.size() + " columns",
          "Name every column, or none");
    }
    return new Rows(
        sql, labels, Streams.zip(columns.stream(), names.stream(), Value::named).toList());
  }
}

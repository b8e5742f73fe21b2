package dev.starfeed.spark.lake;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.starfeed.ddl.dialect.SparkSpelling;
import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A table of Parquet files. Files never change, so it is a list of parts, each a query over some.
 *
 * @param compared the columns that statements join by
 * @param parts in Spark's spelling
 * @param extents of the compared columns, as far as they are known
 */
record FileTable(
    List<Column> columns, List<Column> compared, List<Sql> parts, Map<String, Extent> extents) {
  static FileTable empty(List<Column> columns, List<String> compared) {
    return new FileTable(
        columns,
        columns.stream().filter(column -> compared.contains(column.name())).toList(),
        List.of(),
        Map.of());
  }

  FileTable emptied() {
    return new FileTable(columns, compared, List.of(), Map.of());
  }

  FileTable plus(Sql part, Map<String, Extent> its) {
    Map<String, Extent> both = new TreeMap<>(its);
    if (!parts.isEmpty()) {
      both.keySet().retainAll(extents.keySet());
      both.replaceAll((column, extent) -> extent.with(requireNonNull(extents.get(column))));
    }
    return new FileTable(
        columns, compared, ImmutableList.<Sql>builder().addAll(parts).add(part).build(), both);
  }

  boolean lacksNulls(List<String> names) {
    return names.stream().map(extents::get).allMatch(extent -> extent != null && !extent.nulls());
  }

  /** A subquery that stands for the table. */
  Sql rows() {
    if (parts.isEmpty()) {
      return Sql.of("(SELECT ${nulls} WHERE false)", filledUp(List.of()));
    }
    List<Sql> bounds = new ArrayList<>();
    extents.forEach((column, extent) -> extent.condition(column).ifPresent(bounds::add));
    Sql all = Sql.of("(${parts})", Sql.join(" UNION ALL ", parts));
    return bounds.isEmpty()
        ? all
        : Sql.of("(SELECT * FROM ${all} WHERE ${bounds})", all, Sql.all(bounds));
  }

  /** A select list of all columns, over rows that have only some. */
  Sql filledUp(List<String> given) {
    return SparkSpelling.of(
        Rewriting.typed(
            columns, column -> given.contains(column) ? Sql.name(column) : new Sql("NULL")));
  }
}

package dev.starfeed.ddl.source;

import java.util.List;

/**
 * What a pipeline takes from one source table.
 *
 * @param columns those that a model reads, the identity, and the inputs of generated ones among
 *     them, in the source's order
 * @param everyVersion whether some target needs the rows as they stood after each transaction, and
 *     not only at the end of a batch
 */
public record Capture(SourceTable table, List<SourceColumn> columns, boolean everyVersion) {
  public TableName name() {
    return table.name();
  }

  /** The columns that a change carries. The warehouse computes the others. */
  public List<SourceColumn> sent() {
    return columns.stream().filter(column -> column.generated() == null).toList();
  }
}

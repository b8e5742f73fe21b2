package dev.starfeed.ddl.source;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column of a source table.
 *
 * @param number stays the same through a rename, and is never used again after a drop
 * @param generated how the source computes it, if its changes do not carry it
 */
public record SourceColumn(
    int number, String name, SourceType type, @Nullable Generated generated) {
  /** An expression in the source's SQL, over the named columns of the same row. */
  public record Generated(String expression, List<String> inputs) {}
}

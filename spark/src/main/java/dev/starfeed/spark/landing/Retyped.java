package dev.starfeed.spark.landing;

import dev.starfeed.ddl.source.SourceType;
import java.util.function.UnaryOperator;

/** Pending values of a column whose type the source has changed. */
final class Retyped {
  private Retyped() {}

  /** Writes a value as it would be written today, unless it is valid as it is. */
  static UnaryOperator<String> respelling(SourceType before, SourceType now) {
    if (before instanceof SourceType.Composite && now instanceof SourceType.Composite row) {
      return text -> withFields(text, row.fields().size());
    }
    return text -> text;
  }

  /** A row that was written before its type got more fields has NULL in them. */
  private static String withFields(String row, int wanted) {
    int fields = 1;
    boolean quoted = false;
    for (int at = 0; at < row.length(); at++) {
      quoted ^= row.charAt(at) == '"';
      fields += !quoted && row.charAt(at) == ',' ? 1 : 0;
    }
    return fields < wanted && row.endsWith(")")
        ? row.substring(0, row.length() - 1) + ",".repeat(wanted - fields) + ")"
        : row;
  }
}

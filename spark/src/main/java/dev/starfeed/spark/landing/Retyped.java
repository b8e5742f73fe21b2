package dev.starfeed.spark.landing;

import dev.starfeed.ddl.source.SourceType;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Pending values of a column whose type the source has changed. */
final class Retyped {
  private Retyped() {}

  /** Writes a value as it would be written today. */
  static UnaryOperator<String> respelling(SourceType before, SourceType now) {
    Map<String, String> renamed = before.labelsRenamedIn(now);
    return text -> renamed.getOrDefault(text, text);
  }
}

package dev.starfeed.spark.landing;

import dev.starfeed.ddl.source.SourceType;
import dev.starfeed.staging.value.ArrayText;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Pending values of a column whose type the source has changed. */
final class Retyped {
  private Retyped() {}

  /** Writes a value as it would be written today, unless it is valid as it is. */
  static UnaryOperator<String> respelling(SourceType before, SourceType now) {
    if (before instanceof SourceType.ArrayOf old && now instanceof SourceType.ArrayOf array) {
      return before.labelsRenamedIn(now).isEmpty()
          ? text -> text
          : inArray(respelling(old.element(), array.element()));
    } else if (now instanceof SourceType.Enumeration enumeration) {
      Map<String, String> renamed = before.labelsRenamedIn(now);
      Set<String> labels =
          enumeration.labels().stream().map(SourceType.Label::text).collect(Collectors.toSet());
      return text -> labels.contains(text) ? text : renamed.getOrDefault(text, text);
    } else if (before instanceof SourceType.Composite && now instanceof SourceType.Composite row) {
      return text -> withFields(text, row.fields().size());
    }
    return text -> text;
  }

  private static UnaryOperator<String> inArray(UnaryOperator<String> element) {
    return text -> ArrayText.map(text, element);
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

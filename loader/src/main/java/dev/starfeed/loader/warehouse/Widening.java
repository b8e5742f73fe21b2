package dev.starfeed.loader.warehouse;

import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.source.SourceType;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Which changes of type keep every value, and its text, as it is. */
public final class Widening {
  private static final List<String> NUMBERS = List.of("smallint", "integer", "bigint", "numeric");
  private static final Pattern MODIFIER = Pattern.compile("\\((\\d+)(?:,(-?\\d+))?\\)");

  private Widening() {}

  public static boolean holds(Column from, Column to) {
    if (from.type().equals(to.type())) {
      return true;
    }
    int rank = NUMBERS.indexOf(from.baseType());
    if (rank >= 0 && NUMBERS.indexOf(to.type()) >= rank) {
      return true;
    } else if (from.baseType().matches("character varying|text")
        && to.type().matches("character varying|text")) {
      return true;
    } else if (!from.baseType().equals(to.baseType())
        || !from.baseType().matches("(character varying|numeric|bit varying|time).*")) {
      return false;
    }
    Matcher before = MODIFIER.matcher(from.type());
    Matcher after = MODIFIER.matcher(to.type());
    return !after.find()
        || (before.find()
            && Integer.parseInt(after.group(1)) >= Integer.parseInt(before.group(1))
            && scale(after) >= scale(before)
            && Integer.parseInt(after.group(1)) - scale(after)
                >= Integer.parseInt(before.group(1)) - scale(before));
  }

  /** A column without limits, if both are numbers or both are texts. */
  public static Optional<Column> toHoldBoth(Column one, Column other) {
    return Stream.of(
            Column.of(other.name(), "numeric"), new Column(other.name(), "text", other.collation()))
        .filter(wide -> holds(one, wide) && holds(other, wide))
        .findFirst();
  }

  private static int scale(Matcher modifier) {
    return modifier.group(2) == null ? 0 : Integer.parseInt(modifier.group(2));
  }

  /** Whether all that the old type's values were written as still reads the same. */
  public static boolean readsAlike(SourceType before, SourceType now) {
    if (before instanceof SourceType.Collated one && now instanceof SourceType.Collated other) {
      return readsAlike(one.type(), other.type());
    } else if (before instanceof SourceType.ArrayOf one
        && now instanceof SourceType.ArrayOf other) {
      return readsAlike(one.element(), other.element());
    } else if (before instanceof SourceType.Enumeration one
        && now instanceof SourceType.Enumeration other) {
      return other.labels().containsAll(one.labels());
    }
    return before.equals(now);
  }
}

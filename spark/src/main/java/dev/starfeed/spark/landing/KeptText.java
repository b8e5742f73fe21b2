package dev.starfeed.spark.landing;

import com.google.common.base.CharMatcher;
import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.source.SourceType;
import dev.starfeed.staging.value.TimeText;
import dev.starfeed.staging.value.ValueReader;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Gives each value of a type that is kept as text one spelling, however its source wrote it: that
 * of PostgreSQL's cast to text, in UTC.
 */
final class KeptText {
  private KeptText() {}

  static UnaryOperator<String> spelling(SourceType source, ZoneId zone) {
    String type = LakeTypes.builtin(source);
    String base = Column.baseOf(type);
    Optional<ValueReader> reader = ValueReader.of(type, zone);
    if (reader.isPresent()) {
      return base.equals(Column.TIMESTAMPTZ)
          ? text -> TimeText.timestamp((LocalDateTime) reader.get().read(text), ZoneOffset.UTC)
          : text -> PostgresText.spelled(reader.get().read(text), ZoneOffset.UTC);
    }
    return switch (base) {
      case "character", "bpchar" -> CharMatcher.is(' ')::trimTrailingFrom;
      default -> text -> text;
    };
  }
}

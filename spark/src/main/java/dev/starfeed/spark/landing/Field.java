package dev.starfeed.spark.landing;

import com.google.common.base.CharMatcher;
import dev.starfeed.ddl.dialect.Unfit;
import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.model.Decimal;
import dev.starfeed.ddl.source.SourceType;
import dev.starfeed.staging.value.Respelling;
import dev.starfeed.staging.value.ValueReader;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * One column of a parcel.
 *
 * @param sourceType what its texts are to be values of, for messages
 * @param reading makes a text into what the file holds, or throws an {@link
 *     IllegalArgumentException}
 */
record Field(Column column, String sourceType, Function<String, ?> reading) {
  /** One of Starfeed's own. */
  static Field of(Column column, ZoneId zone) {
    return of(column, new SourceType.Builtin(column.type()), zone);
  }

  static Field of(Column stored, SourceType source, ZoneId zone) {
    String type = LakeTypes.builtin(source);
    if (stored.type().equals("text")) {
      return new Field(stored, type, kept(source, zone));
    }
    String readAs = offered(stored, type);
    ValueReader reader = ValueReader.of(readAs, zone).orElseThrow();
    return new Field(stored, readAs, standingIn(stored).compose(reader::read));
  }

  /** A decimal's extra digit is for its stand-in alone. */
  private static String offered(Column stored, String sourceType) {
    return Unfit.stored(Column.of(stored.name(), sourceType)).equals(stored)
        ? sourceType
        : Unfit.offered(stored).type();
  }

  private static UnaryOperator<String> kept(SourceType source, ZoneId zone) {
    // Only builtin elements come from sources that spell them otherwise than PostgreSQL.
    if (source instanceof SourceType.ArrayOf array
        && array.element() instanceof SourceType.Builtin element) {
      return Respelling.of(element.sql() + "[]", zone);
    }
    String type = LakeTypes.builtin(source);
    return switch (Column.baseOf(type)) {
      case "text", "character varying" -> text -> text;
      case "character", "bpchar" -> CharMatcher.is(' ')::trimTrailingFrom;
      default -> Respelling.of(type, zone);
    };
  }

  private static Function<Object, Object> standingIn(Column stored) {
    Optional<BigDecimal> notANumber = Decimal.of(stored.type()).map(Unfit::notANumber);
    if (notANumber.isPresent()) {
      return value -> value instanceof BigDecimal ? value : notANumber.get();
    }
    return switch (stored.type()) {
      case Column.DATE -> value -> Unfit.held((LocalDate) value);
      case Column.TIMESTAMP, Column.TIMESTAMPTZ -> value -> Unfit.held((LocalDateTime) value);
      default -> value -> value;
    };
  }
}

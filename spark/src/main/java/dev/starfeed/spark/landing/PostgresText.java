package dev.starfeed.spark.landing;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import dev.starfeed.staging.value.FloatText;
import dev.starfeed.staging.value.TimeText;
import java.math.BigDecimal;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.util.SparkDateTimeUtils$;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/** Spells the values in Spark's rows as PostgreSQL would. */
public final class PostgresText {
  private static final CharMatcher QUOTED_IN_ARRAY = CharMatcher.anyOf("{},\"\\ \t\n\r\f\u000b");
  private static final CharMatcher QUOTED_IN_ROW = CharMatcher.anyOf("(),\"\\ \t\n\r\f\u000b");
  private static final SparkDateTimeUtils$ LEGACY = SparkDateTimeUtils$.MODULE$;

  private PostgresText() {}

  /**
   * @param zone in which instants are shown
   * @return null for NULL
   */
  public static @Nullable String of(@Nullable Object value, ZoneId zone) {
    return value == null ? null : spelled(value, zone);
  }

  static String spelled(Object value, ZoneId zone) {
    if (value instanceof String text) {
      return text;
    } else if (value instanceof Boolean truth) {
      return truth ? "t" : "f";
    } else if (value instanceof BigDecimal number) {
      return number.toPlainString();
    } else if (value instanceof Double number) {
      return FloatText.of(number.doubleValue());
    } else if (value instanceof Float number) {
      return FloatText.of(number.floatValue());
    } else if (value instanceof byte[] bytes) {
      return "\\x" + HexFormat.of().formatHex(bytes);
    } else if (value instanceof scala.collection.Seq<?> items) {
      return array(CollectionConverters.asJava(items), zone);
    } else if (value instanceof Row fields) {
      return row(fields, zone);
    }
    try {
      return time(value, zone);
    } catch (IllegalArgumentException beyondPostgres) {
      return value.toString();
    }
  }

  private static String time(Object value, ZoneId zone) {
    if (value instanceof LocalDate day) {
      return TimeText.date(day);
    } else if (value instanceof LocalDateTime moment) {
      return TimeText.timestamp(moment, null);
    } else if (value instanceof Instant instant) {
      OffsetDateTime moment = OffsetDateTime.ofInstant(instant, zone);
      return TimeText.timestamp(moment.toLocalDateTime(), moment.getOffset());
    } else if (value instanceof Date day) {
      // The client has moved these into the Julian calendar and the JVM's time zone.
      return time(LEGACY.daysToLocalDate(LEGACY.fromJavaDate(day)), zone);
    } else if (value instanceof Timestamp moment) {
      return time(LEGACY.microsToInstant(LEGACY.fromJavaTimestamp(moment)), zone);
    }
    return value.toString();
  }

  private static String array(List<?> items, ZoneId zone) {
    return items.stream().map(item -> element(item, zone)).collect(joining(",", "{", "}"));
  }

  private static String element(@Nullable Object item, ZoneId zone) {
    if (item == null) {
      return "NULL";
    }
    String text = spelled(item, zone);
    boolean bare =
        item instanceof scala.collection.Seq<?>
            || !(text.isEmpty()
                || Ascii.equalsIgnoreCase(text, "NULL")
                || QUOTED_IN_ARRAY.matchesAnyOf(text));
    return bare ? text : '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  private static String row(Row fields, ZoneId zone) {
    StringJoiner row = new StringJoiner(",", "(", ")");
    for (int index = 0; index < fields.size(); index++) {
      String text = of(fields.get(index), zone);
      if (text != null && (text.isEmpty() || QUOTED_IN_ROW.matchesAnyOf(text))) {
        text = '"' + text.replace("\\", "\\\\").replace("\"", "\"\"") + '"';
      }
      row.add(text == null ? "" : text);
    }
    return row.toString();
  }
}

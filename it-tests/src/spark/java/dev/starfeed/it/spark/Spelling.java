package dev.starfeed.it.spark;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.util.SparkDateTimeUtils$;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Spark's values as PostgreSQL prints them. It shares no code with the product, which it checks.
 */
final class Spelling {
  private static final DateTimeFormatter TIMESTAMP =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-MM-dd HH:mm:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 0, 6, true)
          .toFormatter(Locale.ROOT);

  private Spelling() {}

  static List<@Nullable String> values(Row row) {
    return IntStream.range(0, row.length()).mapToObj(i -> of(row.get(i))).toList();
  }

  private static @Nullable String of(@Nullable Object value) {
    if (value instanceof Boolean truth) {
      return truth ? "t" : "f";
    } else if (value instanceof BigDecimal number) {
      return number.toPlainString();
    } else if (value instanceof Double || value instanceof Float) {
      return value.toString().replaceFirst("\\.0$", "");
    } else if (value instanceof byte[] bytes) {
      return "\\x" + HexFormat.of().formatHex(bytes);
    } else if (value instanceof Date day) {
      // The client gives these two in the JVM's time zone and the Julian calendar.
      return of(LocalDate.ofEpochDay(SparkDateTimeUtils$.MODULE$.fromJavaDate(day)));
    } else if (value instanceof Timestamp time) {
      return of(
          Instant.EPOCH.plus(
              SparkDateTimeUtils$.MODULE$.fromJavaTimestamp(time), ChronoUnit.MICROS));
    } else if (value instanceof Instant instant) {
      return of(LocalDateTime.ofInstant(instant, ZoneOffset.UTC)) + "+00";
    } else if (value instanceof LocalDateTime time) {
      return TIMESTAMP.format(time).replaceFirst("^\\+", "");
    } else if (value instanceof LocalDate day) {
      return day.toString().replaceFirst("^\\+", "");
    } else if (value instanceof scala.collection.Seq<?> elements) {
      return CollectionConverters.asJava(elements).stream()
          .map(element -> element(of(element)))
          .collect(joining(",", "{", "}"));
    }
    return value == null ? null : value.toString();
  }

  private static String element(@Nullable String text) {
    if (text == null) {
      return "NULL";
    }
    return text.matches("(?!(?i)null$)[^\\s{},\"\\\\]+")
        ? text
        : '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}

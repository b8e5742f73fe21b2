package dev.starfeed.staging.value;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.starfeed.staging.value.TimeText.NANOS_PER_SECOND;
import static dev.starfeed.staging.value.TimeText.date;
import static dev.starfeed.staging.value.TimeText.timestamp;

import com.google.common.math.IntMath;
import dev.starfeed.ddl.source.SourceType;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Date;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Dates, times and intervals in each of Debezium's modes. */
final class Temporals {
  private static final String DATE = "date";
  private static final String TIME = "time without time zone";
  private static final String TIMETZ = "time with time zone";
  private static final String TIMESTAMP = "timestamp without time zone";
  private static final String TIMESTAMPTZ = "timestamp with time zone";
  private static final String INTERVAL = "interval";

  private static final long MILLIS = 1_000;
  private static final long MICROS = 1_000_000;
  private static final long MILLIS_PER_DAY = 86_400_000;
  private static final String USUAL_INSTANT = "0000-00-00T00:00:00.000000000";
  private static final Pattern PAST_MICROS = Pattern.compile("(\\.\\d{6})\\d+");
  private static final Pattern ISO_PERIOD =
      Pattern.compile("P(?=.)(-?\\d+[YMWD]){0,4}(T(-?\\d+(\\.\\d+)?[HMS]){1,3})?");

  // What Debezium's PostgreSQL connector sends for the infinities, whatever the unit.
  private static final long ENDLESS_FUTURE = 9223372036825200000L;
  private static final long ENDLESS_PAST = -9223372036832400000L;

  // Before 3.7 it takes those for microseconds, and converts them as it does any other moment.
  private static final LocalDateTime OLDER_FUTURE = moment(ENDLESS_FUTURE, MICROS);
  private static final LocalDateTime OLDER_PAST = moment(ENDLESS_PAST, MICROS);

  // As nanoseconds they overflow, to within a minute of 1970.
  private static final long NANOS_PER_MICRO = NANOS_PER_SECOND / MICROS;

  @SuppressWarnings("ConstantOverflow")
  private static final long OVERFLOWN_FUTURE = ENDLESS_FUTURE * NANOS_PER_MICRO;

  @SuppressWarnings("ConstantOverflow")
  private static final long OVERFLOWN_PAST = ENDLESS_PAST * NANOS_PER_MICRO;

  private Temporals() {}

  /** By the last word of the schema's name. */
  static LogicalType named(String name) {
    return switch (name) {
      case "Year" -> LogicalType.builtin("integer", value -> Numbers.whole(value, 9999));
      case "Date" -> LogicalType.builtin(DATE, Temporals::countedDate);
      case "IsoDate" -> LogicalType.builtin(DATE, orInfinite(Temporals::isoDate));
      case "StructuredDate" -> LogicalType.builtin(DATE, orInfinite(value -> date(day(value))));
      case "Time" -> time(TIME, value -> TimeText.clock(Wire.whole(value), MILLIS));
      case "MicroTime" -> time(TIME, value -> TimeText.clock(Wire.whole(value), MICROS));
      case "NanoTime" -> time(TIME, value -> TimeText.clock(Wire.whole(value), NANOS_PER_SECOND));
      case "IsoTime" -> time(TIME, value -> isoTime(value, false));
      case "StructuredTime" -> time(TIME, value -> TimeText.clock(nanos(value), NANOS_PER_SECOND));
      case "ZonedTime" -> time(TIMETZ, value -> isoTime(value, true));
      case "StructuredZonedTime" ->
          time(
              TIMETZ,
              value ->
                  TimeText.clock(nanos(value), NANOS_PER_SECOND) + TimeText.offset(offset(value)));
      case "Timestamp" -> LogicalType.builtin(TIMESTAMP, value -> counted(value, MILLIS));
      case "MicroTimestamp" -> LogicalType.builtin(TIMESTAMP, value -> counted(value, MICROS));
      case "NanoTimestamp" -> inMicros(TIMESTAMP, value -> counted(value, NANOS_PER_SECOND));
      case "IsoTimestamp" ->
          inMicros(TIMESTAMP, orInfinite(value -> local(iso(value).toLocalDateTime())));
      case "StructuredTimestamp" ->
          inMicros(TIMESTAMP, orInfinite(value -> timestamp(moment(value), null)));
      case "ZonedTimestamp" -> inMicros(TIMESTAMPTZ, orInfinite(value -> instant(iso(value))));
      case "StructuredZonedTimestamp" ->
          inMicros(
              TIMESTAMPTZ, orInfinite(value -> instant(moment(value).atOffset(offset(value)))));
      case "MicroDuration" ->
          inMicros(INTERVAL, value -> TimeText.clock(Wire.whole(value), MICROS));
      case "NanoDuration" ->
          inMicros(INTERVAL, value -> TimeText.clock(Wire.whole(value), NANOS_PER_SECOND));
      case "Interval" -> inMicros(INTERVAL, Temporals::isoPeriod);
      case "StructuredDuration" -> inMicros(INTERVAL, Temporals::period);
      default -> throw new IllegalArgumentException("the unknown time type " + name);
    };
  }

  private static LogicalType inMicros(String sql, Function<Object, String> spelling) {
    return new LogicalType(
        new SourceType.Builtin(sql), spelling.andThen(Temporals::cutToMicros), spelling);
  }

  private static LogicalType time(String sql, Function<Object, String> spelling) {
    return new LogicalType(
        new SourceType.Builtin(sql),
        spelling.andThen(text -> withinADay(cutToMicros(text))),
        spelling);
  }

  /**
   * SQL Server's DATETIME2 has seven decimals by default. Rounding would move its last moment into
   * the year 10000.
   */
  private static String cutToMicros(String text) {
    int seventh = text.indexOf('.') + 7;
    return seventh >= 7 && seventh < text.length() && Character.isDigit(text.charAt(seventh))
        ? PAST_MICROS
            .matcher(text)
            .replaceFirst(found -> found.group(1).replaceFirst("\\.?0*$", ""))
        : text;
  }

  private static String withinADay(String text) {
    checkArgument(
        text.charAt(2) == ':'
            && (text.compareTo("24") < 0 || (text.startsWith("24:00:00") && !text.contains("."))),
        "a time outside the day, which only an interval or text column keeps");
    return text;
  }

  private static Function<Object, String> orInfinite(Function<Object, String> finite) {
    return value -> {
      Object special = value instanceof CharSequence ? value : Wire.field(value, "specialValue");
      return switch (String.valueOf(special)) {
        case "infinity", "POSITIVE_INFINITY" -> "infinity";
        case "-infinity", "NEGATIVE_INFINITY" -> "-infinity";
        default -> finite.apply(value);
      };
    };
  }

  private static String countedDate(Object value) {
    long count = Wire.whole(value);
    return date(
        LocalDate.ofEpochDay(value instanceof Date ? Math.floorDiv(count, MILLIS_PER_DAY) : count));
  }

  private static String isoDate(Object value) {
    return date(LocalDate.parse((CharSequence) value, DateTimeFormatter.ISO_DATE));
  }

  private static String counted(Object value, long perSecond) {
    long ticks = Wire.whole(value);
    if (ticks >= ENDLESS_FUTURE || ticks <= ENDLESS_PAST) {
      return TimeText.infinity(ticks);
    } else if (perSecond == NANOS_PER_SECOND
        && (ticks == OVERFLOWN_FUTURE || ticks == OVERFLOWN_PAST)) {
      return TimeText.infinity(-ticks);
    }
    return local(moment(ticks, perSecond));
  }

  private static String local(LocalDateTime moment) {
    return moment.equals(OLDER_FUTURE) || moment.equals(OLDER_PAST)
        ? TimeText.infinity(moment.getYear())
        : timestamp(moment, null);
  }

  /** Debezium's usual form is taken apart here, in a tenth of a formatter's time. */
  private static OffsetDateTime iso(Object value) {
    String text = ((CharSequence) value).toString();
    if (!isUsualInstant(text)) {
      return OffsetDateTime.parse(text);
    }
    int end = text.length() - 1;
    return OffsetDateTime.of(
        digits(text, 0, 4),
        digits(text, 5, 7),
        digits(text, 8, 10),
        digits(text, 11, 13),
        digits(text, 14, 16),
        digits(text, 17, 19),
        end > 20 ? digits(text, 20, end) * IntMath.pow(10, 29 - end) : 0,
        ZoneOffset.UTC);
  }

  private static boolean isUsualInstant(String text) {
    int end = text.length() - 1;
    boolean usual = end >= 19 && end <= USUAL_INSTANT.length() && text.charAt(end) == 'Z';
    for (int at = 0; usual && at < end; at++) {
      char wanted = USUAL_INSTANT.charAt(at);
      char found = text.charAt(at);
      usual = wanted == '0' ? found >= '0' && found <= '9' : found == wanted;
    }
    return usual;
  }

  private static int digits(String text, int from, int to) {
    return Integer.parseInt(text, from, to, 10);
  }

  private static String instant(OffsetDateTime moment) {
    return timestamp(
        moment.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime(), ZoneOffset.UTC);
  }

  private static String isoTime(Object value, boolean zoned) {
    String text = ((CharSequence) value).toString();
    // Java has no 24:00:00.
    boolean endOfDay = text.startsWith("24:");
    OffsetTime time = OffsetTime.parse(endOfDay ? "00" + text.substring(2) : text);
    long nanos = time.toLocalTime().toNanoOfDay() + (endOfDay ? 86_400 * NANOS_PER_SECOND : 0);
    return TimeText.clock(nanos, NANOS_PER_SECOND)
        + (zoned ? TimeText.offset(time.getOffset()) : "");
  }

  private static String isoPeriod(Object value) {
    checkArgument(ISO_PERIOD.matcher((CharSequence) value).matches(), "a garbled interval");
    return value.toString();
  }

  private static String period(Object value) {
    BigDecimal seconds =
        BigDecimal.valueOf(Wire.wholeOrZero(value, "nanos"), 9)
            .add(BigDecimal.valueOf(Wire.wholeOrZero(value, "seconds")));
    return "P"
        + (Wire.wholeOrZero(value, "years") + "Y")
        + (Wire.wholeOrZero(value, "months") + "M")
        + (Wire.wholeOrZero(value, "days") + "DT")
        + (Wire.wholeOrZero(value, "hours") + "H")
        + (Wire.wholeOrZero(value, "minutes") + "M")
        + (seconds.stripTrailingZeros().toPlainString() + "S");
  }

  private static LocalDate day(Object value) {
    return LocalDate.of(part(value, "year"), part(value, "month"), part(value, "day"));
  }

  private static LocalDateTime moment(long ticks, long perSecond) {
    int nanos = (int) (Math.floorMod(ticks, perSecond) * (NANOS_PER_SECOND / perSecond));
    return LocalDateTime.ofEpochSecond(Math.floorDiv(ticks, perSecond), nanos, ZoneOffset.UTC);
  }

  private static LocalDateTime moment(Object value) {
    return day(value).atTime(LocalTime.ofNanoOfDay(nanos(value)));
  }

  private static long nanos(Object value) {
    long seconds =
        part(value, "hour") * 3600L + part(value, "minute") * 60L + part(value, "second");
    return Math.multiplyExact(seconds, NANOS_PER_SECOND) + Wire.wholeOrZero(value, "nanos");
  }

  private static ZoneOffset offset(Object value) {
    return ZoneOffset.ofTotalSeconds(part(value, "offsetSeconds"));
  }

  private static int part(Object value, String name) {
    return Math.toIntExact(Wire.whole(Wire.required(value, name)));
  }
}

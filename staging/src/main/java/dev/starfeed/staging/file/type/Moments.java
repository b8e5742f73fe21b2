package dev.starfeed.staging.file.type;

import static java.lang.Integer.parseInt;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import dev.starfeed.staging.file.type.Literal.Sort;
import dev.starfeed.staging.value.LocalTimes;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Dates and times as people write them. */
final class Moments {
  private static final String UTC = "+00";
  private static final int DATE_LENGTH = "2000-01-01".length();
  private static final int TIMESTAMP_LENGTH = "2000-01-01 00:00:00".length();
  private static final int MICROS_LENGTH = "2000-01-01 00:00:00.000000".length();
  private static final CharMatcher DIGIT = CharMatcher.inRange('0', '9');
  private static final int FIRST_SHORT_YEAR = 69;
  private static final int LAST_YEAR = 9999;
  private static final LocalDateTime SERIAL_ZERO = LocalDateTime.of(1899, 12, 30, 0, 0);
  private static final Pattern SERIAL = Pattern.compile("\\d{5}(\\.\\d+)?");

  private static final String CLOCK =
      "(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?"
          + "(?:\\h?(?<half>[ap])m)?";
  private static final String REST =
      "(?:(?:t|,?\\h+)" + CLOCK + "\\h?(?<zone>z|utc|gmt|[-+]\\d\\d(?::?\\d\\d)?)?)?";
  private static final String YEAR = "(?<year>\\d{4}|\\d\\d)";

  private static final Pattern TIME = Pattern.compile(CLOCK);
  private static final Pattern YEAR_FIRST =
      Pattern.compile("(?<year>\\d{4})([-/.])(?<month>\\d\\d?)\\2(?<day>\\d\\d?)" + REST);
  private static final Pattern DOTTED =
      Pattern.compile(
          "(?=.{8})(?<day>\\d\\d?)\\.(?<month>\\d\\d?)\\.(?<year>\\d{4}|(?<=.{6})\\d\\d)" + REST);
  private static final Pattern DAY_AND_NAME =
      Pattern.compile(
          "(?:[a-z]{3,9},\\h)?(?<day>\\d\\d?)(?:\\.|st|nd|rd|th)?[-/ ]"
              + "(?<month>[a-z]{3,9})\\.?,?[-/ ]"
              + YEAR
              + REST);
  private static final Pattern NAME_AND_DAY =
      Pattern.compile(
          "(?:[a-z]{3,9},\\h)?(?<month>[a-z]{3,9})\\.? (?<day>\\d\\d?)(?:st|nd|rd|th)?,? "
              + "(?<year>\\d{4})"
              + REST);
  private static final Pattern EITHER_FIRST =
      Pattern.compile("(?<day>\\d\\d?)(/|-(?=\\d+-\\d{4}))(?<month>\\d\\d?)\\2" + YEAR + REST);

  private Moments() {}

  /** The quick way for what programs write: 2024-01-31, perhaps with seconds and an offset. */
  static @Nullable Literal plain(String text) {
    int length = text.length();
    if ((length != DATE_LENGTH && length < TIMESTAMP_LENGTH) || !beginsWithDate(text)) {
      return null;
    } else if (length == DATE_LENGTH) {
      return new Literal(Sort.DATE, text);
    } else if (!goesOnWithTime(text)) {
      return null;
    }
    int end = endOfFraction(text);
    int significant = Math.min(end, MICROS_LENGTH);
    while (significant > TIMESTAMP_LENGTH && ".0".indexOf(text.charAt(significant - 1)) >= 0) {
      significant--;
    }
    String local = text.substring(0, significant).replace('T', ' ');
    if (end == length) {
      return new Literal(Sort.TIMESTAMP, local);
    } else if (significant == end && text.startsWith(UTC, end) && length == end + UTC.length()) {
      return new Literal(Sort.INSTANT, text.replace('T', ' '));
    }
    if ("Z+-".indexOf(text.charAt(end)) < 0) {
      return null;
    }
    try {
      ZoneOffset offset = ZoneOffset.of(text.substring(end));
      return new Literal(
          Sort.INSTANT,
          offset.equals(ZoneOffset.UTC) ? local + UTC : instant(parse(local), offset));
    } catch (DateTimeException e) {
      return null;
    }
  }

  private static boolean goesOnWithTime(String text) {
    char between = text.charAt(DATE_LENGTH);
    return (between == ' ' || between == 'T')
        && text.charAt(13) == ':'
        && text.charAt(16) == ':'
        && pair(text, 11) < 24
        && pair(text, 14) < 60
        && pair(text, 17) < 60;
  }

  private static int endOfFraction(String timestamp) {
    if (!timestamp.startsWith(".", TIMESTAMP_LENGTH)) {
      return TIMESTAMP_LENGTH;
    }
    int end = DIGIT.negate().indexIn(timestamp, TIMESTAMP_LENGTH + 1);
    return end < 0 ? timestamp.length() : end;
  }

  private static boolean beginsWithDate(String text) {
    int century = pair(text, 0);
    int year = pair(text, 2);
    int month = pair(text, 5);
    int day = pair(text, 8);
    return text.charAt(4) == '-'
        && text.charAt(7) == '-'
        && century > 0
        && century < 100
        && year < 100
        && month > 0
        && month <= 12
        && day > 0
        && day <= Month.of(month).length(Year.isLeap(100L * century + year));
  }

  /** Two digits, or 100 if they are none. */
  private static int pair(String text, int at) {
    int tens = text.charAt(at) - '0';
    int ones = text.charAt(at + 1) - '0';
    return tens < 0 || tens > 9 || ones < 0 || ones > 9 ? 100 : 10 * tens + ones;
  }

  /** The text is in small letters. */
  static @Nullable Literal read(String text) {
    for (Pattern spelling : new Pattern[] {YEAR_FIRST, DOTTED, DAY_AND_NAME, NAME_AND_DAY}) {
      Matcher parts = spelling.matcher(text);
      if (parts.matches()) {
        return moment(parts, "day", "month");
      }
    }
    Matcher either = EITHER_FIRST.matcher(text);
    if (either.matches()) {
      return inEitherOrder(moment(either, "day", "month"), moment(either, "month", "day"));
    }
    Matcher time = TIME.matcher(text);
    try {
      return time.matches()
          ? new Literal(Sort.TIME, DateTimeFormatter.ISO_LOCAL_TIME.format(clock(time)))
          : null;
    } catch (DateTimeException e) {
      return null;
    }
  }

  /** A number of five digits as a spreadsheet's days, to the second. Any other stays as it is. */
  static Literal ofSerial(Literal number) {
    if (!SERIAL.matcher(number.text()).matches()) {
      return number;
    }
    long seconds = Math.round(Double.parseDouble(number.text()) * Duration.ofDays(1).toSeconds());
    return new Literal(Sort.TIMESTAMP, spell(SERIAL_ZERO.plusSeconds(seconds)));
  }

  private static @Nullable Literal inEitherOrder(
      @Nullable Literal dayFirst, @Nullable Literal monthFirst) {
    if (dayFirst == null) {
      return monthFirst == null
          ? null
          : new Literal(monthFirst.sort(), monthFirst.text(), Convention.MONTH_FIRST, null);
    }
    String rival = monthFirst == null ? null : monthFirst.text();
    return dayFirst.text().equals(rival)
        ? dayFirst
        : new Literal(dayFirst.sort(), dayFirst.text(), Convention.DAY_FIRST, rival);
  }

  private static @Nullable Literal moment(Matcher parts, String dayGroup, String monthGroup) {
    int year = parseInt(parts.group("year"));
    if (parts.group("year").length() == 2) {
      year += year < FIRST_SHORT_YEAR ? 2000 : 1900;
    }
    int month = month(parts.group(monthGroup));
    if (year == 0 || month < 1 || month > 12) {
      return null;
    }
    try {
      LocalDate date = LocalDate.of(year, month, parseInt(parts.group(dayGroup)));
      if (parts.group("hour") == null) {
        return new Literal(Sort.DATE, date.toString());
      }
      LocalDateTime local = date.atTime(clock(parts));
      String zone = parts.group("zone");
      if (zone == null) {
        return new Literal(Sort.TIMESTAMP, spell(local));
      }
      boolean named = Character.isLetter(zone.charAt(0));
      return new Literal(
          Sort.INSTANT, instant(local, named ? ZoneOffset.UTC : ZoneOffset.of(zone)));
    } catch (DateTimeException e) {
      return null;
    }
  }

  private static int month(String written) {
    if (Character.isDigit(written.charAt(0))) {
      return parseInt(written);
    }
    for (Month month : Month.values()) {
      if (month.name().startsWith(written.toUpperCase(Locale.ROOT))) {
        return month.getValue();
      }
    }
    return 0;
  }

  /** To the microsecond, which is as fine as PostgreSQL goes. */
  private static LocalTime clock(Matcher parts) {
    int hour = parseInt(parts.group("hour"));
    String half = parts.group("half");
    if (half != null && hour <= 12) {
      hour = hour % 12 + (half.equals("p") ? 12 : 0);
    }
    String fraction = Strings.padEnd(Strings.nullToEmpty(parts.group("fraction")), 6, '0');
    return LocalTime.of(
        hour,
        parseInt(parts.group("minute")),
        parseInt(requireNonNullElse(parts.group("second"), "0")),
        1000 * parseInt(fraction.substring(0, 6)));
  }

  /** A date or a moment as a {@code timestamp} in a zone. */
  static String asLocal(Literal moment, ZoneId zone) {
    return switch (moment.sort()) {
      case DATE -> moment.text() + " 00:00:00";
      case INSTANT ->
          spell(
              LocalDateTime.ofInstant(
                  parse(moment.text().replace(UTC, "")).toInstant(ZoneOffset.UTC), zone));
      default -> moment.text();
    };
  }

  /** The same as a {@code timestamptz}. */
  static String asInstant(Literal moment, ZoneId zone) {
    return moment.sort() == Sort.INSTANT
        ? moment.text()
        : instant(parse(asLocal(moment, zone)), zone);
  }

  private static String instant(LocalDateTime local, ZoneId zone) {
    return spell(LocalDateTime.ofInstant(LocalTimes.instant(local, zone), ZoneOffset.UTC)) + UTC;
  }

  /** Of one that is known to be well spelled. A formatter takes several times as long. */
  private static LocalDateTime parse(String timestamp) {
    String fraction = timestamp.substring(Math.min(timestamp.length(), TIMESTAMP_LENGTH + 1));
    return LocalDateTime.of(
        100 * pair(timestamp, 0) + pair(timestamp, 2),
        pair(timestamp, 5),
        pair(timestamp, 8),
        pair(timestamp, 11),
        pair(timestamp, 14),
        pair(timestamp, 17),
        fraction.isEmpty() ? 0 : parseInt(Strings.padEnd(fraction, 9, '0')));
  }

  private static String spell(LocalDateTime moment) {
    if (moment.getYear() < 1 || moment.getYear() > LAST_YEAR) {
      throw new DateTimeException("The year is out of range");
    }
    return moment.toLocalDate() + " " + DateTimeFormatter.ISO_LOCAL_TIME.format(moment);
  }
}

package dev.starfeed.staging.value;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** Reads a date, with or without a time and a zone, as PostgreSQL or ISO 8601 spells it. */
final class TimeReader {
  private static final int LAST_MICROSECOND_DIGIT = 6;

  private final String text;
  private final int end;
  private int at;

  private final LocalDate day;
  private long micros;
  private @Nullable ZoneId zone;

  private TimeReader(String text) {
    boolean beforeChrist = text.endsWith(" BC");
    this.text = text;
    this.end = text.length() - (beforeChrist ? 3 : 0);
    int year = number(4, 7);
    checkArgument(year > 0 && skip('-'));
    int month = number(1, 2);
    checkArgument(skip('-'));
    this.day = LocalDate.of(beforeChrist ? 1 - year : year, month, number(1, 2));
    if ((skip(' ') || skip('T')) && atDigit()) {
      readTime();
      skip(' ');
    }
    if (at < end) {
      zone = readZone();
    }
  }

  static LocalDate date(String text) {
    int endless = endless(text);
    if (endless != 0) {
      return endless > 0 ? LocalDate.MAX : LocalDate.MIN;
    }
    LocalDate day = new TimeReader(text).day;
    TimeText.requireInRange(day, TimeText.LAST_DATE_YEAR);
    return day;
  }

  /**
   * @param assumed the zone of a text that names none, and then the result is in UTC. Null for a
   *     timestamp without time zone, which ignores one
   */
  static LocalDateTime timestamp(String text, @Nullable ZoneId assumed) {
    int endless = endless(text);
    if (endless != 0) {
      return endless > 0 ? LocalDateTime.MAX : LocalDateTime.MIN;
    }
    TimeReader read = new TimeReader(text);
    LocalDateTime moment = read.day.atTime(LocalTime.MIDNIGHT).plusNanos(read.micros * 1000);
    if (assumed != null) {
      ZoneId zone = read.zone == null ? assumed : read.zone;
      moment = moment.minusSeconds(LocalTimes.offset(moment, zone).getTotalSeconds());
    }
    TimeText.requireInRange(moment.toLocalDate(), TimeText.LAST_TIMESTAMP_YEAR);
    return moment;
  }

  private static int endless(String text) {
    if (!text.endsWith("y") && !text.endsWith("Y")) {
      return 0;
    }
    return switch (Ascii.toLowerCase(text)) {
      case "infinity", "+infinity" -> 1;
      case "-infinity" -> -1;
      default -> 0;
    };
  }

  private void readTime() {
    int hour = number(1, 2);
    checkArgument(skip(':'));
    int minute = number(1, 2);
    int second = skip(':') ? number(1, 2) : 0;
    micros = (hour * 60L + minute) * 60 + second;
    boolean fraction = skip('.');
    for (int digit = 0; digit < LAST_MICROSECOND_DIGIT; digit++) {
      micros = micros * 10 + (fraction && atDigit() ? text.charAt(at++) - '0' : 0);
    }
    for (; fraction && atDigit(); at++) {
      checkArgument(text.charAt(at) == '0');
    }
    checkArgument(minute < 60 && second <= 60 && micros <= 86_400_000_000L);
  }

  private ZoneId readZone() {
    int sign = skip('+') ? 1 : skip('-') ? -1 : 0;
    if (sign == 0) {
      return ZoneId.of(text.substring(at, end));
    }
    int seconds = 3600 * number(1, 2);
    for (int unit = 60; unit > 0 && at < end; unit /= 60) {
      skip(':');
      seconds += unit * number(2, 2);
    }
    checkArgument(at == end);
    return seconds == 0 ? ZoneOffset.UTC : ZoneOffset.ofTotalSeconds(sign * seconds);
  }

  private int number(int fewestDigits, int mostDigits) {
    int start = at;
    int number = 0;
    while (at - start < mostDigits && atDigit()) {
      number = number * 10 + text.charAt(at++) - '0';
    }
    checkArgument(at - start >= fewestDigits);
    return number;
  }

  private boolean atDigit() {
    return at < end && text.charAt(at) >= '0' && text.charAt(at) <= '9';
  }

  private boolean skip(char wanted) {
    boolean found = at < end && text.charAt(at) == wanted;
    at += found ? 1 : 0;
    return found;
  }
}

package dev.starfeed.staging.jdbc;

import dev.starfeed.staging.value.LocalTimes;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads dates and times as ISO 8601, SQL and SQLite spell them. */
final class IsoTimes {
  private static final Pattern FORM =
      Pattern.compile(
          "(\\d{4})-(\\d\\d)-(\\d\\d)(?:[T ](\\d\\d):(\\d\\d)(?::(\\d\\d)(?:\\.(\\d{1,9}))?)?"
              + " ?(Z|[-+]\\d\\d(?::?\\d\\d){0,2})?)?");

  /** What a text says. */
  record Moment(LocalDateTime local, @Nullable ZoneOffset offset) {
    /** The zone applies only if the text has no offset. */
    Instant in(ZoneId zone) {
      return LocalTimes.instant(local, offset != null ? offset : zone);
    }
  }

  private IsoTimes() {}

  static Optional<Moment> parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    String fraction = parts.group(7);
    int nanos = fraction == null ? 0 : Integer.parseInt((fraction + "00000000").substring(0, 9));
    try {
      return Optional.of(
          new Moment(
              LocalDateTime.of(
                  LocalDate.of(number(parts, 1), number(parts, 2), number(parts, 3)),
                  LocalTime.of(number(parts, 4), number(parts, 5), number(parts, 6), nanos)),
              parts.group(8) == null ? null : ZoneOffset.of(parts.group(8))));
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }

  private static int number(Matcher parts, int group) {
    return parts.group(group) == null ? 0 : Integer.parseInt(parts.group(group));
  }
}

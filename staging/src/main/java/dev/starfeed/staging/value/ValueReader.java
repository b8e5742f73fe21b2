package dev.starfeed.staging.value;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.model.Decimal;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Function;

/**
 * Reads the text of a value as PostgreSQL would, except that it refuses to round a decimal or a
 * time. It gives the value in Java's class for its type. A {@code smallint} is an {@code Integer},
 * a timestamp with a time zone a {@code LocalDateTime} in UTC, an infinite time the {@code MAX} or
 * {@code MIN} of its class, and a decimal's NaN that of {@code Double}.
 */
public final class ValueReader {
  private final Function<String, Object> reading;

  private ValueReader(Function<String, Object> reading) {
    this.reading = reading;
  }

  /**
   * There is none for a type that has no class of its own in Java.
   *
   * @param type as {@code format_type} spells it
   * @param zone that of the instants which name none
   */
  public static Optional<ValueReader> of(String type, ZoneId zone) {
    Function<String, Object> reading =
        switch (Column.baseOf(type)) {
          case "boolean" -> ValueReader::truth;
          case "smallint" -> text -> (int) Short.parseShort(text.strip());
          case "integer" -> text -> Integer.valueOf(text.strip());
          case "bigint" -> text -> Long.valueOf(text.strip());
          case "real" -> text -> inRange(text, Float.valueOf(floating(text)));
          case "double precision" -> text -> inRange(text, Double.valueOf(floating(text)));
          case "numeric" -> Decimal.of(type).map(ValueReader::decimal).orElse(null);
          case Column.DATE -> text -> TimeReader.date(text.strip());
          case Column.TIMESTAMP -> text -> TimeReader.timestamp(text.strip(), null);
          case Column.TIMESTAMPTZ -> text -> TimeReader.timestamp(text.strip(), zone);
          case "bytea" -> ValueReader::bytes;
          default -> null;
        };
    return Optional.ofNullable(reading).map(ValueReader::new);
  }

  /** Throws an {@link IllegalArgumentException} if the text is no value of the type. */
  public Object read(String text) {
    try {
      return reading.apply(text);
    } catch (ArithmeticException | DateTimeException | IndexOutOfBoundsException e) {
      throw new IllegalArgumentException(e);
    }
  }

  private static Boolean truth(String text) {
    return switch (Ascii.toLowerCase(text.strip())) {
      case "t", "true", "y", "yes", "on", "1" -> true;
      case "f", "false", "n", "no", "off", "0" -> false;
      default -> throw new IllegalArgumentException();
    };
  }

  /** In Java's spelling. */
  private static String floating(String written) {
    String text = written.strip();
    if (text.charAt(text.length() - 1) <= '9') {
      return text;
    }
    return switch (Ascii.toLowerCase(text)) {
      case "nan" -> "NaN";
      case "inf", "+inf", "infinity", "+infinity" -> "Infinity";
      case "-inf", "-infinity" -> "-Infinity";
      default -> throw new IllegalArgumentException();
    };
  }

  /** Java makes an infinity or a zero of a number that is out of range. */
  private static Number inRange(String text, Number read) {
    if (Double.isInfinite(read.doubleValue())) {
      checkArgument(floating(text).endsWith("Infinity"));
    } else if (read.doubleValue() == 0) {
      checkArgument(new BigDecimal(text.strip()).signum() == 0);
    }
    return read;
  }

  private static Function<String, Object> decimal(Decimal size) {
    return text -> {
      if (Ascii.equalsIgnoreCase(text, "NaN")) {
        return Double.NaN;
      }
      BigDecimal number = new BigDecimal(text.strip());
      if (number.signum() == 0) {
        return BigDecimal.valueOf(0, size.scale());
      }
      // Asked first, as a wild exponent would make the scaling take very long.
      long digits = (long) number.precision() - number.scale() + size.scale();
      checkArgument(digits > 0 && digits <= size.precision());
      return number.setScale(size.scale(), RoundingMode.UNNECESSARY);
    };
  }

  private static byte[] bytes(String text) {
    if (text.startsWith("\\x")) {
      return HexFormat.of().parseHex(text, 2, text.length());
    }
    byte[] escaped = text.getBytes(UTF_8);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(escaped.length);
    int at = 0;
    while (at < escaped.length) {
      byte next = escaped[at++];
      if (next != '\\') {
        bytes.write(next);
      } else if (escaped[at] == '\\') {
        bytes.write(escaped[at++]);
      } else {
        int octal = Integer.parseUnsignedInt(new String(escaped, at, 3, UTF_8), 8);
        checkArgument(octal <= 0xff);
        bytes.write(octal);
        at += 3;
      }
    }
    return bytes.toByteArray();
  }
}

package dev.starfeed.staging.value;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.net.InetAddresses;
import dev.starfeed.ddl.model.Column;
import java.math.BigDecimal;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Sources write a value in any way that PostgreSQL reads. Where texts are kept or compared, this
 * gives each value the one that PostgreSQL would print in UTC.
 */
public final class Respelling {
  private static final Pattern EMPTY_FRACTION = Pattern.compile("(?:\\.|(\\.\\d*[1-9]))0+(?!\\d)");

  private Respelling() {}

  /**
   * A text that is not understood stays as it is.
   *
   * @param type as {@code format_type} spells it
   * @param zone that of the instants which name none
   */
  public static UnaryOperator<String> of(String type, ZoneId zone) {
    if (type.endsWith("[]") && !type.equals("box[]")) {
      UnaryOperator<String> element = of(type.substring(0, type.length() - 2), zone);
      return text -> ArrayText.map(text, element);
    }
    String base = Column.baseOf(type);
    UnaryOperator<String> strict =
        ValueReader.of(type, zone)
            .<UnaryOperator<String>>map(reader -> text -> spelled(reader.read(text), base))
            .orElseGet(() -> withoutClass(base));
    return text -> {
      try {
        return strict.apply(text);
      } catch (IllegalArgumentException | ArithmeticException | IndexOutOfBoundsException e) {
        return text;
      }
    };
  }

  private static UnaryOperator<String> withoutClass(String base) {
    return switch (base) {
      case "jsonb" -> JsonbText::respelled;
      case "interval" -> IntervalText::respelled;
      case "uuid" -> Ascii::toLowerCase;
      case "inet" -> Respelling::address;
      case "point", "line", "circle" -> FloatText::within;
      case "time without time zone", "time with time zone" ->
          text -> text.indexOf('.') < 0 ? text : EMPTY_FRACTION.matcher(text).replaceFirst("$1");
      default -> text -> text;
    };
  }

  private static String spelled(Object value, String base) {
    return value instanceof LocalDateTime moment && base.equals(Column.TIMESTAMPTZ)
        ? TimeText.timestamp(moment, ZoneOffset.UTC)
        : spelled(value);
  }

  /** Spells what a {@link ValueReader} gives. A timestamp is taken to have no time zone. */
  public static String spelled(Object value) {
    if (value instanceof Boolean truth) {
      return truth ? "t" : "f";
    } else if (value instanceof BigDecimal number) {
      return number.toPlainString();
    } else if (value instanceof Double number) {
      return FloatText.of(number.doubleValue());
    } else if (value instanceof Float number) {
      return FloatText.of(number.floatValue());
    } else if (value instanceof byte[] bytes) {
      return Binaries.bytea(bytes);
    } else if (value instanceof LocalDate day) {
      return TimeText.date(day);
    } else if (value instanceof LocalDateTime moment) {
      return TimeText.timestamp(moment, null);
    }
    return value.toString();
  }

  /** MariaDB's binlog gives all eight groups of an IPv6 address. */
  private static String address(String text) {
    if (CharMatcher.is(':').countIn(text) != 7 || !InetAddresses.isInetAddress(text)) {
      return text;
    }
    InetAddress address = InetAddresses.forString(text);
    if (!(address instanceof Inet6Address six)) {
      return "::ffff:" + InetAddresses.toAddrString(address);
    }
    byte[] bytes = six.getAddress();
    return InetAddresses.isCompatIPv4Address(six) && (bytes[12] | bytes[13]) != 0
        ? "::" + InetAddresses.toAddrString(InetAddresses.getCompatIPv4Address(six))
        : InetAddresses.toAddrString(six);
  }
}

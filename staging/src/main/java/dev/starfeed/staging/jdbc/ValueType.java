package dev.starfeed.staging.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import dev.starfeed.staging.value.Respelling;
import dev.starfeed.staging.value.TimeText;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** The types into which a driver's values are read. */
public enum ValueType {
  TEXT("text"),
  SMALLINT("smallint"),
  INTEGER("integer"),
  BIGINT("bigint"),
  NUMERIC("numeric"),
  REAL("real"),
  DOUBLE("double precision"),
  BOOLEAN("boolean"),
  DATE("date"),
  TIME("time without time zone"),
  TIMESTAMP("timestamp without time zone"),
  TIMESTAMPTZ("timestamp with time zone"),
  UUID("uuid"),
  BYTEA("bytea");

  private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");
  private static final Pattern FAR_TIME =
      Pattern.compile("-?infinity|\\d{4,7}-\\d\\d-\\d\\d[-+\\d:. ]* BC|\\d{5,7}-[-+\\d:. ]+");
  private static final Pattern UUID_FORM =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  /** As seconds it is in the year 5138, and as milliseconds in 1973. */
  private static final long FIRST_MILLISECOND = 100_000_000_000L;

  private static final double JULIAN_EPOCH = 2_440_587.5;

  private static final UnaryOperator<String> AS_REAL = Respelling.of("real", ZoneOffset.UTC);
  private static final UnaryOperator<String> AS_DOUBLE =
      Respelling.of("double precision", ZoneOffset.UTC);

  private final String sql;

  ValueType(String sql) {
    this.sql = sql;
  }

  /** As the pipeline file spells it. */
  public String word() {
    return Ascii.toLowerCase(name());
  }

  String sql() {
    return sql;
  }

  /**
   * Spells a value as PostgreSQL does.
   *
   * @throws RuntimeException if it is not of this type; the message may quote the value
   */
  String spell(Object value) {
    return switch (this) {
      case TEXT -> text(value);
      case SMALLINT -> Short.toString(decimal(value).shortValueExact());
      case INTEGER -> Integer.toString(decimal(value).intValueExact());
      case BIGINT -> Long.toString(decimal(value).longValueExact());
      case NUMERIC -> isFinite(value) ? decimal(value).toPlainString() : value.toString();
      case REAL, DOUBLE -> real(value);
      case BOOLEAN -> truth(value);
      case TIME -> "24:00:00".equals(value) ? "24:00:00" : clock(value);
      case DATE, TIMESTAMP, TIMESTAMPTZ -> moment(value);
      case UUID -> Ascii.toLowerCase(matching(UUID_FORM, value));
      case BYTEA ->
          "\\x"
              + HexFormat.of()
                  .formatHex(
                      value instanceof byte[] bytes ? bytes : value.toString().getBytes(UTF_8));
    };
  }

  private static String text(Object value) {
    String text = value instanceof byte[] ? BYTEA.spell(value) : value.toString();
    if (text.indexOf('\0') >= 0) {
      throw new IllegalArgumentException();
    }
    return text;
  }

  private static boolean isFinite(Object value) {
    return !NOT_FINITE.contains(value.toString());
  }

  private static BigDecimal decimal(Object value) {
    if (value instanceof Long || value instanceof Integer) {
      return BigDecimal.valueOf(((Number) value).longValue());
    }
    if (value instanceof Double real) {
      BigDecimal typed = asTyped(real);
      return typed.doubleValue() == real ? typed : BigDecimal.valueOf(real);
    }
    BigDecimal number = new BigDecimal(value.toString().strip());
    if (Math.abs((long) number.scale()) > Short.MAX_VALUE / 2) {
      throw new ArithmeticException();
    }
    return number;
  }

  /** The 15 digits that a double is sure to have kept of a decimal. */
  static BigDecimal asTyped(double real) {
    return new BigDecimal(real, new MathContext(15)).stripTrailingZeros();
  }

  private String real(Object value) {
    String text =
        isFinite(value) && value instanceof String ? decimal(value).toString() : value.toString();
    Double.parseDouble(text);
    return (this == REAL ? AS_REAL : AS_DOUBLE).apply(text);
  }

  private static String truth(Object value) {
    return switch (Ascii.toLowerCase(value.toString())) {
      case "1", "t", "true", "y", "yes" -> "t";
      case "0", "f", "false", "n", "no" -> "f";
      default -> throw new IllegalArgumentException();
    };
  }

  private static String clock(Object value) {
    LocalTime time = LocalTime.parse(value.toString()).truncatedTo(ChronoUnit.MICROS);
    return TimeText.timestamp(LocalDate.EPOCH.atTime(time), null).substring("1970-01-01 ".length());
  }

  private static String matching(Pattern form, Object value) {
    if (!form.matcher(value.toString()).matches()) {
      throw new IllegalArgumentException();
    }
    return value.toString();
  }

  private String moment(Object value) {
    if (value instanceof String text && IsoTimes.parse(text).isEmpty()) {
      return matching(FAR_TIME, text);
    }
    LocalDateTime utc = utc(value).truncatedTo(ChronoUnit.MICROS);
    if (this != DATE) {
      return TimeText.timestamp(utc, this == TIMESTAMPTZ ? ZoneOffset.UTC : null);
    }
    if (!utc.toLocalTime().equals(LocalTime.MIDNIGHT)) {
      throw new IllegalArgumentException();
    }
    return TimeText.date(utc.toLocalDate());
  }

  /**
   * SQLite keeps times as text, as Unix time or as Julian days, and its drivers as milliseconds.
   */
  private static LocalDateTime utc(Object value) {
    if (value instanceof LocalDateTime local) {
      return local;
    } else if (value instanceof LocalDate day) {
      return day.atStartOfDay();
    }
    Instant instant;
    if (value instanceof OffsetDateTime time) {
      instant = time.toInstant();
    } else if (value instanceof String text) {
      instant = IsoTimes.parse(text).orElseThrow().in(ZoneOffset.UTC);
    } else if (value instanceof Double day && day > 0 && day < 2 * JULIAN_EPOCH) {
      instant = Instant.ofEpochMilli(Math.round((day - JULIAN_EPOCH) * 86_400_000));
    } else {
      BigDecimal count = decimal(value);
      int digits = Math.abs(count.longValue()) < FIRST_MILLISECOND ? 6 : 3;
      instant =
          Instant.EPOCH.plus(
              count.movePointRight(digits).setScale(0, RoundingMode.HALF_UP).longValueExact(),
              ChronoUnit.MICROS);
    }
    return LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
  }
}

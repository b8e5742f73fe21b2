package dev.starfeed.staging.file.type;

import static java.util.Map.entry;

import dev.starfeed.staging.file.format.JsonValues;
import dev.starfeed.staging.file.format.Kind;
import dev.starfeed.staging.file.type.Literal.Sort;
import dev.starfeed.staging.value.FloatText;
import dev.starfeed.staging.value.Respelling;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A type that a file's column can have, and which values it takes. None is rounded to fit.
 *
 * @param sql as PostgreSQL spells it
 * @param size the bits of a whole number or a float, the digits of a decimal, or the length of a
 *     text; 0 for any
 */
public record ColumnType(String sql, Family family, int size, int scale) {
  /** Types that take values in the same way. */
  public enum Family {
    TEXT,
    BOOLEAN,
    WHOLE,
    DECIMAL,
    FLOAT,
    DATE,
    TIMESTAMP,
    INSTANT,
    TIME,
    UUID,
    JSON,
    /** Takes only what a Parquet file gives in this very type. */
    OTHER
  }

  public static final ColumnType TEXT = of("text", Family.TEXT, 0);
  static final ColumnType BOOLEAN = of("boolean", Family.BOOLEAN, 0);
  static final ColumnType BIGINT = of("bigint", Family.WHOLE, 64);
  static final ColumnType NUMERIC = of("numeric", Family.DECIMAL, 0);
  static final ColumnType DATE = of("date", Family.DATE, 0);
  static final ColumnType TIMESTAMP = of("timestamp without time zone", Family.TIMESTAMP, 0);
  static final ColumnType INSTANT = of("timestamp with time zone", Family.INSTANT, 0);
  static final ColumnType TIME = of("time without time zone", Family.TIME, 0);
  static final ColumnType UUID = of("uuid", Family.UUID, 0);
  static final ColumnType JSONB = of("jsonb", Family.JSON, 0);

  private static final ColumnType SMALLINT = of("smallint", Family.WHOLE, 16);
  private static final ColumnType INTEGER = of("integer", Family.WHOLE, 32);
  private static final ColumnType REAL = of("real", Family.FLOAT, 32);
  private static final ColumnType DOUBLE = of("double precision", Family.FLOAT, 64);
  private static final List<ColumnType> PLAIN =
      List.of(
          TEXT, BOOLEAN, SMALLINT, INTEGER, BIGINT, NUMERIC, REAL, DOUBLE, DATE, TIMESTAMP, INSTANT,
          TIME, UUID, JSONB);
  private static final Map<String, ColumnType> ALIASES =
      Map.ofEntries(
          entry("varchar", TEXT),
          entry("character varying", TEXT),
          entry("bool", BOOLEAN),
          entry("int2", SMALLINT),
          entry("int", INTEGER),
          entry("int4", INTEGER),
          entry("int8", BIGINT),
          entry("decimal", NUMERIC),
          entry("float4", REAL),
          entry("float", DOUBLE),
          entry("float8", DOUBLE),
          entry("double", DOUBLE),
          entry("timestamp", TIMESTAMP),
          entry("timestamptz", INSTANT),
          entry("time", TIME),
          entry("json", JSONB));

  private static final Pattern VARCHAR =
      Pattern.compile("(?:varchar|character varying) ?\\(([1-9]\\d{0,5})\\)");
  private static final Pattern DECIMAL =
      Pattern.compile("(?:numeric|decimal) ?\\(([1-9]\\d{0,2})(?:, ?(\\d{1,3}))?\\)");

  /** A file may name these, so nothing else gets into SQL that way. */
  private static final Pattern OTHER =
      Pattern.compile(
          "bytea|interval|time with time zone|inet|cidr|macaddr8?|xml|tsvector|point"
              + "|(bit|bit varying|character)(\\(\\d{1,5}\\))|(int4|int8|num|date|ts|tstz)range");

  private static final UnaryOperator<String> AS_JSONB = Respelling.of("jsonb", ZoneOffset.UTC);

  private static ColumnType of(String sql, Family family, int size) {
    return new ColumnType(sql, family, size, 0);
  }

  /** The names of those that users may declare. */
  public static List<String> names() {
    return PLAIN.stream().map(ColumnType::toString).toList();
  }

  public static Optional<ColumnType> parse(String written) {
    String name = written.strip().toLowerCase(Locale.ROOT).replaceAll("\\s+", " ");
    Matcher varchar = VARCHAR.matcher(name);
    Matcher decimal = DECIMAL.matcher(name);
    if (varchar.matches()) {
      int length = Integer.parseInt(varchar.group(1));
      return Optional.of(of("character varying(" + length + ")", Family.TEXT, length));
    } else if (decimal.matches()) {
      int digits = Integer.parseInt(decimal.group(1));
      int scale = decimal.group(2) == null ? 0 : Integer.parseInt(decimal.group(2));
      return Optional.of(
          new ColumnType("numeric(" + digits + "," + scale + ")", Family.DECIMAL, digits, scale));
    } else if (OTHER.matcher(name).matches()) {
      return Optional.of(of(name, Family.OTHER, 0));
    } else if (name.endsWith("[]") && !name.endsWith("][]")) {
      return parse(name.substring(0, name.length() - 2))
          .map(element -> of(element.sql + "[]", Family.OTHER, 0));
    }
    return PLAIN.stream()
        .filter(type -> type.sql.equals(name))
        .findFirst()
        .or(() -> Optional.ofNullable(ALIASES.get(name)));
  }

  public boolean holdsNumbers() {
    return family == Family.WHOLE || family == Family.DECIMAL || family == Family.FLOAT;
  }

  /** The type for numbers that have outgrown this one. */
  public ColumnType widened() {
    return family == Family.FLOAT ? DOUBLE : NUMERIC;
  }

  /** A type for the values of both. */
  public ColumnType with(ColumnType other) {
    if (equals(other)) {
      return this;
    } else if (!holdsNumbers() || !other.holdsNumbers()) {
      return TEXT;
    }
    return family != other.family || family == Family.DECIMAL
        ? NUMERIC
        : size > other.size ? this : other;
  }

  /** Whether all values of another type are values of this one, in the same spelling. */
  public boolean holds(ColumnType other) {
    return with(other).equals(this);
  }

  /** Whether it takes text as it is written, with no need to know what that means. */
  public boolean takesVerbatim() {
    return family == Family.TEXT || family == Family.JSON;
  }

  /** For a type that takes text verbatim: the value, or null if it does not fit. */
  public @Nullable String verbatim(String text, Kind kind) {
    if (family == Family.TEXT) {
      return size == 0 || text.codePointCount(0, text.length()) <= size ? text : null;
    }
    return kind == Kind.STRING
        ? AS_JSONB.apply(JsonValues.quoted(text))
        : JsonValues.checked(text).map(AS_JSONB).orElse(null);
  }

  /**
   * For any other type: the value as PostgreSQL prints it, or null if it does not fit.
   *
   * @param zone that of the times which name none
   */
  public @Nullable String value(Literal literal, ZoneId zone) {
    return switch (family) {
      case BOOLEAN -> truth(literal);
      case WHOLE, DECIMAL, FLOAT ->
          literal.isNumber() || literal.sort() == Sort.PADDED ? number(literal) : null;
      case DATE, TIMESTAMP, INSTANT -> moment(literal, zone);
      case TIME -> literal.sort() == Sort.TIME ? literal.text() : null;
      case UUID -> literal.sort() == Sort.UUID ? literal.text() : null;
      case TEXT, JSON, OTHER -> null;
    };
  }

  /** A spreadsheet's date that has lost its format is a number, which only a type can explain. */
  public Literal withSerialAsDate(Literal literal) {
    boolean dated = family == Family.DATE || family == Family.TIMESTAMP || family == Family.INSTANT;
    return dated && literal.isNumber() ? Moments.ofSerial(literal) : literal;
  }

  private static @Nullable String truth(Literal literal) {
    return switch (literal.text()) {
      case "t", "y", "yes", "1" -> "t";
      case "f", "n", "no", "0" -> "f";
      default -> null;
    };
  }

  private @Nullable String number(Literal literal) {
    String text = literal.text();
    if (size == 0
        || (family == Family.WHOLE && size == Long.SIZE && literal.sort() == Sort.WHOLE)) {
      return text;
    } else if (!Character.isDigit(text.charAt(text.length() - 1))) {
      return family == Family.FLOAT ? text : null;
    }
    BigDecimal value = new BigDecimal(text);
    if (family == Family.FLOAT) {
      double nearest = size == Float.SIZE ? value.floatValue() : value.doubleValue();
      if (Double.isInfinite(nearest) || (nearest == 0 && value.signum() != 0)) {
        return null;
      }
      return size == Float.SIZE
          ? FloatText.of(Float.parseFloat(text))
          : FloatText.of(Double.parseDouble(text));
    } else if (value.stripTrailingZeros().scale() > scale) {
      return null;
    }
    BigDecimal exact = value.setScale(scale);
    boolean fits =
        family == Family.WHOLE
            ? exact.unscaledValue().bitLength() < size
            : exact.precision() <= size;
    return fits ? exact.toPlainString() : null;
  }

  private @Nullable String moment(Literal written, ZoneId zone) {
    Literal literal = written;
    if (literal.sort() == Sort.WHOLE && literal.text().length() == "20240131".length()) {
      literal = Moments.plain(literal.text().replaceFirst("(....)(..)(..)", "$1-$2-$3"));
    } else if (literal.text().endsWith("Infinity") && literal.isNumber()) {
      return literal.text().toLowerCase(Locale.ROOT);
    }
    if (literal == null
        || (literal.sort() != Sort.DATE
            && literal.sort() != Sort.TIMESTAMP
            && literal.sort() != Sort.INSTANT)) {
      return null;
    } else if (family == Family.DATE && literal.sort() == Sort.DATE) {
      return literal.text();
    }
    try {
      if (family == Family.INSTANT) {
        return Moments.asInstant(literal, zone);
      }
      String local = Moments.asLocal(literal, zone);
      return family == Family.TIMESTAMP
          ? local
          : local.endsWith(" 00:00:00") ? local.substring(0, local.indexOf(' ')) : null;
    } catch (DateTimeException e) {
      return null;
    }
  }

  /** Its short name, for messages. */
  @Override
  public String toString() {
    return equals(INSTANT) ? "timestamptz" : sql.replace(" without time zone", "");
  }
}

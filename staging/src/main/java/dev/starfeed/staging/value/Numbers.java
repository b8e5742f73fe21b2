package dev.starfeed.staging.value;

import static com.google.common.base.Preconditions.checkArgument;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Map;

/** Integers, floats, and decimals in each of Debezium's modes. */
final class Numbers {
  private static final int MAX_DECLARED = 1000;
  private static final int MAX_WHOLE_DIGITS = 131_072;
  private static final int MAX_SCALE = 16_383;

  private Numbers() {}

  static String whole(Object value, long max) {
    long number = Wire.whole(value);
    checkArgument(number <= max && number >= -max - 1, "an integer too large for its type");
    return Long.toString(number);
  }

  /** JSON has no numbers for NaN and the infinities, so they come as strings. */
  static String floating(Object value) {
    return value instanceof String text
        ? Double.toString(Double.parseDouble(text))
        : ((Number) value).toString();
  }

  static LogicalType decimal(Map<String, String> parameters) {
    String declaredScale = parameters.get("scale");
    checkArgument(declaredScale != null, "a decimal without a scale");
    int scale = Integer.parseInt(declaredScale);
    int precision = Integer.parseInt(parameters.getOrDefault("connect.decimal.precision", "0"));
    boolean declared =
        precision > 0 && precision <= MAX_DECLARED && scale >= 0 && scale <= precision;
    return LogicalType.builtin(
        declared ? "numeric(" + precision + "," + scale + ")" : "numeric",
        value -> {
          BigDecimal number =
              value instanceof BigDecimal decimal
                  ? decimal
                  : value instanceof Number other
                      ? new BigDecimal(other.toString())
                      : new BigDecimal(new BigInteger(Wire.bytes(value)), scale);
          String text = plain(number);
          checkArgument(
              !declared || fits(number, precision, scale),
              "a decimal with more digits than its schema has");
          return text;
        });
  }

  private static boolean fits(BigDecimal number, int precision, int scale) {
    return number.signum() == 0
        || (number.precision() - number.scale() <= precision - scale
            && (number.scale() <= scale || number.stripTrailingZeros().scale() <= scale));
  }

  static String ownScale(Object value) {
    return plain(
        new BigDecimal(
            new BigInteger(Wire.bytes(Wire.required(value, "value"))),
            Math.toIntExact(Wire.whole(Wire.required(value, "scale")))));
  }

  static String spelled(Object value) {
    String text = value.toString();
    return switch (text) {
      case "NAN", "NaN" -> "NaN";
      case "POSITIVE_INFINITY", "Infinity" -> "Infinity";
      case "NEGATIVE_INFINITY", "-Infinity" -> "-Infinity";
      default -> {
        checkArgument(text.length() <= MAX_WHOLE_DIGITS + MAX_SCALE + 2, "too long a decimal");
        yield plain(new BigDecimal(text));
      }
    };
  }

  private static String plain(BigDecimal number) {
    checkArgument(
        number.scale() <= MAX_SCALE
            && (long) number.precision() - number.scale() <= MAX_WHOLE_DIGITS,
        "a decimal with more digits than PostgreSQL holds");
    return number.toPlainString();
  }
}

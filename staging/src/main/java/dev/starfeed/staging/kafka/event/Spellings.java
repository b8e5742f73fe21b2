package dev.starfeed.staging.kafka.event;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Iterables;
import com.google.common.primitives.Longs;
import dev.starfeed.ddl.source.SourceType;
import dev.starfeed.staging.value.LogicalType;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Makes the functions that turn a column's values into text. They throw an {@link
 * IllegalArgumentException} for whatever PostgreSQL would refuse, since that would stop the batch.
 */
final class Spellings {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final Pattern DECIMAL =
      Pattern.compile(
          "[-+]?\\d+(\\.\\d+)?([eE][-+]?\\d+)?|NaN|NAN|-?Infinity|(POSITIVE|NEGATIVE)_INFINITY");
  private static final Pattern HEX = Pattern.compile("\\p{XDigit}*+");
  private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/_-]++={0,2}");
  private static final Pattern ZONED =
      Pattern.compile(".*(Z|:\\d\\d(\\.\\d+)?[-+]\\d\\d(:\\d\\d)?|infinity)");

  private static final Pattern FINER_THAN_MICROS = Pattern.compile("\\.\\d{6}0*[1-9]");

  private Spellings() {}

  /**
   * For values with a schema. Only an encoding that it leaves open is taken from the declaration.
   */
  static Function<Object, String> of(
      Schema schema, SourceType column, @Nullable ColumnType declared) {
    if (declared != null && !isLogical(schema)) {
      return of(declared);
    }
    LogicalType own = LogicalType.of(schema);
    if (declared != null && !column.equals(own.type()) && !declared.base().equals("text")) {
      boolean span =
          declared.base().equals("interval") && ColumnType.sql(own.type()).equals(ColumnType.TIME);
      LogicalType text = own.as(ColumnType.TEXT.type());
      Function<Object, String> again =
          of(new ColumnType(declared.base(), declared.modifier(), declared.array(), "string"));
      return span ? own.as(column)::text : value -> again.apply(text.text(value));
    }
    Function<Object, String> spelling =
        column.equals(own.type()) ? own::text : own.as(column)::text;
    if (schema.type() == Schema.Type.MAP) {
      spelling = spelling.compose(Spellings::paired);
    }
    return spelling.andThen(checked(column));
  }

  /** Refuses times that would be cut to the microsecond, since two keys might then be one. */
  static Function<Object, String> forKey(
      Function<Object, String> spelling,
      @Nullable Schema schema,
      SourceType column,
      @Nullable ColumnType declared) {
    if (!ColumnType.sql(column).matches("(time|interval).*")) {
      return spelling;
    }
    boolean logical = schema != null && isLogical(schema);
    boolean nanos = declared != null && declared.encoding().equals("nanos");
    LogicalType whole =
        (logical ? LogicalType.of(requireNonNull(schema)) : named("NanoTimestamp"))
            .as(ColumnType.TEXT.type());
    return value -> {
      String uncut =
          logical || (nanos && value instanceof Number) ? whole.text(value) : value.toString();
      checkArgument(
          !FINER_THAN_MICROS.matcher(uncut).find(),
          "a key finer than a microsecond, which only a text column keeps");
      return spelling.apply(value);
    };
  }

  /** Whether a schema says more of its values than how they travel, in a way that is known here. */
  private static boolean isLogical(Schema schema) {
    try {
      SourceType type = LogicalType.of(schema).type();
      return schema.type() == Schema.Type.ARRAY
          ? isLogical(schema.valueSchema())
          : (schema.name() != null || schema.type() == Schema.Type.BYTES)
              && !type.equals(ColumnType.TEXT.type());
    } catch (IllegalArgumentException unknown) {
      return false;
    }
  }

  /** JSON has a map whose keys are not strings as a list of pairs. */
  private static Object paired(Object value) {
    if (!(value instanceof List<?> pairs)) {
      return value;
    }
    Map<Object, @Nullable Object> map = new LinkedHashMap<>();
    for (Object entry : pairs) {
      List<?> pair =
          entry instanceof List<?> list ? list : new ArrayList<>(Event.map(entry).values());
      checkArgument(pair.size() == 2 && pair.get(0) != null, "a garbled map");
      map.put(pair.get(0), pair.get(1));
    }
    return map;
  }

  /** For values without a schema. */
  static Function<Object, String> of(ColumnType type) {
    if (type.array()) {
      Function<Object, String> element = of(type.element());
      LogicalType texts = LogicalType.of(SchemaBuilder.array(Schema.STRING_SCHEMA).build());
      return value -> {
        checkArgument(value instanceof List, "a value that is no array");
        List<@Nullable String> items = new ArrayList<>();
        for (Object item : (List<?>) value) {
          items.add(item == null ? null : element.apply(item));
        }
        return texts.text(items);
      };
    }
    Function<Object, String> spelling =
        switch (type.base()) {
          case "smallint" -> whole(Schema.INT16_SCHEMA);
          case "integer" -> whole(Schema.INT32_SCHEMA);
          case "bigint" -> whole(Schema.INT64_SCHEMA);
          case "real", "double precision" -> LogicalType.of(Schema.FLOAT64_SCHEMA)::text;
          case "numeric" -> decimal(type);
          case "boolean" -> Spellings::truth;
          case "bytea" -> value -> bytes(value, type.encoding());
          case "date" -> time(type, "IsoDate", "Date");
          case ColumnType.TIME -> time(type, "IsoTime", "Time");
          case "time with time zone" -> named("ZonedTime")::text;
          case ColumnType.TIMESTAMP -> time(type, "IsoTimestamp", "Timestamp");
          case ColumnType.TIMESTAMPTZ -> time(type, "ZonedTimestamp", "Timestamp");
          case "interval" -> time(type, "Interval", "Duration");
          default -> value -> text(value, type);
        };
    return spelling.andThen(checked(type.type()));
  }

  private static Function<Object, String> whole(Schema schema) {
    LogicalType type = LogicalType.of(schema);
    return value ->
        type.text(
            value instanceof String text ? requireNonNullElse(Longs.tryParse(text), value) : value);
  }

  private static String truth(Object value) {
    String text = value.toString();
    checkArgument(text.matches("true|false|[01]"), "a value that is neither true nor false");
    return text;
  }

  private static Function<Object, String> decimal(ColumnType type) {
    LogicalType sized =
        LogicalType.of(
            SchemaBuilder.bytes()
                .name("org.apache.kafka.connect.data.Decimal")
                .parameter("scale", Integer.toString(type.scale()))
                .parameter(
                    "connect.decimal.precision", Iterables.getFirst(type.modifier(), 0).toString())
                .build());
    LogicalType ownScale =
        LogicalType.of(
            SchemaBuilder.struct().name("io.debezium.data.VariableScaleDecimal").build());
    return value -> {
      Object number = value instanceof Map ? new BigDecimal(ownScale.text(value)) : value;
      if (value instanceof String text && isPlain(text, DECIMAL, type.encoding(), "string")) {
        String plain = LogicalType.DECIMAL_STRING.text(text);
        if (!Character.isDigit(plain.charAt(plain.length() - 1))) {
          checkArgument(plain.equals("NaN") || type.modifier().isEmpty(), "an infinite decimal");
          return plain;
        }
        number = new BigDecimal(plain);
      }
      checkArgument(
          number instanceof Number || !type.modifier().isEmpty(),
          "a decimal in bytes, whose scale 'columns' must give, as in numeric(10,2)");
      return sized.text(number);
    };
  }

  private static String bytes(Object value, String encoding) {
    if (value instanceof String text && !text.isEmpty() && isPlain(text, HEX, encoding, "hex")) {
      return LogicalType.HEX_STRING.text(text);
    }
    return LogicalType.BASE64_STRING.text(value);
  }

  /**
   * Whether a string is in a plain form rather than in base64. One that may be either is refused.
   */
  private static boolean isPlain(String text, Pattern form, String encoding, String word) {
    if (!encoding.isEmpty()) {
      return encoding.equals(word);
    }
    boolean plain = form.matcher(text).matches();
    checkArgument(
        !plain || !isBase64(text) || text.equals("Infinity"),
        "a string that can be read in two ways. In 'columns', write base64 or %s after the type",
        word);
    return plain;
  }

  static boolean isBase64(String text) {
    return text.length() % 4 == 0 && BASE64.matcher(text).matches();
  }

  private static Function<Object, String> time(
      ColumnType type, String isoName, String countedName) {
    LogicalType iso = named(isoName);
    String unit = Map.of("micros", "Micro", "nanos", "Nano").getOrDefault(type.encoding(), "");
    boolean countable = type.encodings().isEmpty() || type.encodings().contains(type.encoding());
    LogicalType counted = countable ? named(unit + countedName) : iso;
    boolean instant = type.base().equals(ColumnType.TIMESTAMPTZ);
    boolean local = type.base().equals(ColumnType.TIMESTAMP) || type.base().equals(ColumnType.TIME);
    return value -> {
      if (value instanceof String text) {
        String spelled = text.replace(' ', 'T');
        boolean zoned = ZONED.matcher(spelled).matches();
        checkArgument(
            !local || !zoned || spelled.matches(".*(Z|\\+00(:00)?|infinity)"),
            "a time with an offset, which this type would lose");
        return iso.text(local && !zoned ? spelled + "Z" : spelled);
      }
      checkArgument(
          countable,
          "a number whose unit is unknown. In 'columns', write one of %s after the type",
          String.join(", ", type.encodings()));
      String text = counted.text(value);
      return instant && !text.endsWith("infinity") ? text.replaceFirst("( BC)?$", "+00$0") : text;
    };
  }

  private static LogicalType named(String name) {
    return LogicalType.of(SchemaBuilder.int64().name("io.debezium.time." + name).build());
  }

  private static String text(Object value, ColumnType type) {
    try {
      String text = value instanceof String string ? string : JSON.writeValueAsString(value);
      checkArgument(
          type.modifier().isEmpty()
              || text.codePointCount(0, text.length()) <= type.modifier().get(0),
          "a string longer than its type");
      return text;
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("a value that cannot be written as JSON", e);
    }
  }

  /** The checks of a spelled value that its type's own parser makes. */
  private static UnaryOperator<String> checked(SourceType type) {
    return switch (ColumnType.sql(type)) {
      case "smallint", "integer", "bigint", "boolean", "bytea" -> UnaryOperator.identity();
      case "real" -> text -> inRange(text, Float.parseFloat(text));
      case "double precision" -> text -> inRange(text, Double.parseDouble(text));
      case "json", "jsonb" -> Spellings::json;
      case "uuid" ->
          text -> {
            checkArgument(UUID_TEXT.matcher(text).matches(), "a garbled UUID");
            return text;
          };
      default -> Spellings::storable;
    };
  }

  private static String inRange(String text, double parsed) {
    checkArgument(
        parsed == 0
            ? new BigDecimal(text).signum() == 0
            : !Double.isInfinite(parsed) || text.endsWith("Infinity"),
        "a number beyond the range of its type");
    return text;
  }

  private static String storable(String text) {
    for (int at = 0; at < text.length(); at++) {
      char unit = text.charAt(at);
      checkArgument(unit != 0, "a NUL character, which PostgreSQL's text cannot hold");
      if (Character.isSurrogate(unit)) {
        checkArgument(
            Character.isSupplementaryCodePoint(text.codePointAt(at)), "half of a character");
        at++;
      }
    }
    return text;
  }

  private static String json(String text) {
    try (JsonParser parser = JSON.createParser(text)) {
      int values = 0;
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        if (token == JsonToken.VALUE_NUMBER_FLOAT) {
          LogicalType.DECIMAL_STRING.text(parser.getText());
        } else {
          storable(parser.getText());
        }
        values += parser.getParsingContext().inRoot() ? 1 : 0;
      }
      checkArgument(values == 1, "a string that is not one JSON value");
      return text;
    } catch (IOException e) {
      throw new IllegalArgumentException("a string that is not JSON", e);
    }
  }
}

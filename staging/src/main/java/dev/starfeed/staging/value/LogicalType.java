package dev.starfeed.staging.value;

import static com.google.common.base.Preconditions.checkArgument;

import dev.starfeed.ddl.source.SourceType;
import dev.starfeed.staging.change.CopyText;
import java.time.DateTimeException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.errors.DataException;

/**
 * How the values of one column become text that PostgreSQL reads exactly. Choose it once for each
 * column.
 *
 * <p>A value may come as Connect has it, or as it travels: any number for an integer or a time,
 * bytes for a decimal, and a map for a struct. One that the type cannot hold is refused, never
 * rounded, except that times are cut to the microsecond.
 */
public final class LogicalType {
  private static final String SOURCE_TYPE = "__debezium.source.column.type";
  private static final String DEBEZIUM = "io.debezium.";
  private static final String CONNECT = "org.apache.kafka.connect.data.";

  /** A decimal under {@code decimal.handling.mode=string}, whose schema does not show it. */
  public static final LogicalType DECIMAL_STRING = builtin("numeric", Numbers::spelled);

  /** Bytes under {@code binary.handling.mode=base64} or {@code base64-url-safe}. */
  public static final LogicalType BASE64_STRING =
      builtin(
          "bytea",
          value ->
              Binaries.bytea(
                  Base64.getDecoder()
                      .decode(((String) value).replace('-', '+').replace('_', '/'))));

  /** Bytes under {@code binary.handling.mode=hex}. */
  public static final LogicalType HEX_STRING =
      builtin("bytea", value -> Binaries.bytea(HexFormat.of().parseHex((String) value)));

  private final SourceType type;
  private final Function<Object, String> spelling;
  private final Function<Object, String> unlimited;

  LogicalType(
      SourceType type, Function<Object, String> spelling, Function<Object, String> unlimited) {
    this.type = type;
    this.spelling = spelling;
    this.unlimited = unlimited;
  }

  /**
   * Chooses by the schema's type, name and parameters.
   *
   * @throws IllegalArgumentException for a logical type that is not known here
   */
  public static LogicalType of(Schema schema) {
    String name = schema.name() == null ? "" : schema.name();
    Map<String, String> parameters = schema.parameters() == null ? Map.of() : schema.parameters();
    return switch (name) {
      case CONNECT + "Decimal" -> Numbers.decimal(parameters);
      case DEBEZIUM + "data.VariableScaleDecimal" -> builtin("numeric", Numbers::ownScale);
      case DEBEZIUM + "data.Bits" -> Binaries.bits(parameters);
      case DEBEZIUM + "data.Json" -> builtin("jsonb", LogicalType::string);
      case DEBEZIUM + "data.Uuid" -> builtin("uuid", LogicalType::string);
      case DEBEZIUM + "data.Xml" -> builtin("xml", LogicalType::string);
      case DEBEZIUM + "data.Tsvector" -> builtin("tsvector", LogicalType::string);
      case DEBEZIUM + "data.geometry.Point" -> Shapes.POINT;
      case DEBEZIUM + "data.geometry.Circle" -> Shapes.CIRCLE;
      case DEBEZIUM + "data.geometry.Line" -> Shapes.LINE;
      case DEBEZIUM + "data.geometry.Geometry", DEBEZIUM + "data.geometry.Geography" ->
          Shapes.GEOMETRY;
      case CONNECT + "Date", CONNECT + "Time", CONNECT + "Timestamp" ->
          Temporals.named(name.substring(CONNECT.length()));
      default ->
          name.startsWith(DEBEZIUM + "time.")
              ? Temporals.named(name.substring(name.lastIndexOf('.') + 1))
              : physical(schema, parameters.getOrDefault(SOURCE_TYPE, ""));
    };
  }

  private static LogicalType physical(Schema schema, String sourceType) {
    return switch (schema.type()) {
      case INT8, INT16 -> builtin("smallint", value -> Numbers.whole(value, Short.MAX_VALUE));
      case INT32 -> builtin("integer", value -> Numbers.whole(value, Integer.MAX_VALUE));
      case INT64 -> builtin("bigint", value -> Numbers.whole(value, Long.MAX_VALUE));
      case FLOAT32 -> builtin("real", Numbers::floating);
      case FLOAT64 -> builtin("double precision", Numbers::floating);
      case BOOLEAN -> builtin("boolean", value -> (Boolean) value ? "true" : "false");
      case BYTES -> builtin("bytea", value -> Binaries.bytea(Wire.bytes(value)));
      case STRING ->
          sourceType.toUpperCase(Locale.ROOT).matches("(NUMERIC|DECIMAL|(SMALL)?MONEY)( .*)?")
              ? DECIMAL_STRING
              : builtin("text", LogicalType::string);
      case ARRAY -> Nested.array(schema);
      case MAP, STRUCT -> Nested.document(schema);
    };
  }

  static LogicalType builtin(String sql, Function<Object, String> spelling) {
    return new LogicalType(new SourceType.Builtin(sql), spelling, spelling);
  }

  private static String string(Object value) {
    String text = ((CharSequence) value).toString();
    checkArgument(text.indexOf(0) < 0, "a NUL character, which PostgreSQL's text cannot hold");
    return text;
  }

  public SourceType type() {
    return type;
  }

  /**
   * The same values for a column of another type, which the server then parses. Text takes what the
   * own type cannot, such as nanoseconds, and an interval takes a time beyond a day.
   */
  public LogicalType as(SourceType wanted) {
    String sql = wanted instanceof SourceType.Builtin builtin ? builtin.sql() : "";
    if (sql.equals("text") || (sql.startsWith("interval") && is("time without time zone"))) {
      return new LogicalType(wanted, unlimited, unlimited);
    }
    boolean decimal = is("text") && (sql.startsWith("numeric") || sql.startsWith("decimal"));
    return new LogicalType(wanted, decimal ? Numbers::spelled : spelling, unlimited);
  }

  boolean is(String sql) {
    return type instanceof SourceType.Builtin builtin && builtin.sql().equals(sql);
  }

  /**
   * Spells a value that is not NULL.
   *
   * @throws IllegalArgumentException if it is not of this type, or PostgreSQL's cannot hold it. The
   *     message does not show the value
   */
  public String text(Object value) {
    try {
      return spelling.apply(value);
    } catch (ClassCastException
        | ArithmeticException
        | DataException
        | DateTimeException
        | NumberFormatException e) {
      throw new IllegalArgumentException("a value that does not fit its schema", e);
    }
  }

  /** Writes {@link #text}, escaped for COPY. */
  public void write(Object value, CopyText out) {
    out.value(text(value));
  }
}

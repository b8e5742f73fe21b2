package dev.starfeed.staging.value;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.starfeed.ddl.source.SourceType;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Arrays, and as JSON whatever else has parts: maps, structs, and arrays of arrays. */
final class Nested {
  private static final Pattern NUMERIC =
      Pattern.compile("boolean|smallint|integer|bigint|real|double precision|numeric.*");

  private Nested() {}

  static LogicalType array(Schema schema) {
    // The inner arrays may differ in length, which PostgreSQL's cannot.
    if (schema.valueSchema().type() == Schema.Type.ARRAY) {
      return document(schema);
    }
    LogicalType element = LogicalType.of(schema.valueSchema());
    Function<Object, String> spelling =
        value -> {
          StringJoiner text = new StringJoiner(",", "{", "}");
          for (Object item : (Collection<?>) value) {
            text.add(item == null ? "NULL" : arrayElement(element.text(item)));
          }
          return text.toString();
        };
    return new LogicalType(new SourceType.ArrayOf(element.type()), spelling, spelling);
  }

  static LogicalType document(Schema schema) {
    return LogicalType.builtin("jsonb", container(schema));
  }

  private static String arrayElement(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  private static Function<Object, String> container(Schema schema) {
    if (schema.type() == Schema.Type.STRUCT) {
      Map<String, Json> fields = new LinkedHashMap<>();
      schema.fields().forEach(field -> fields.put(field.name(), json(field.schema())));
      return value ->
          fields.entrySet().stream()
              .map(
                  field ->
                      member(field.getKey(), field.getValue(), Wire.field(value, field.getKey())))
              .collect(joining(",", "{", "}"));
    }
    Json item = json(schema.valueSchema());
    if (schema.type() == Schema.Type.ARRAY) {
      return value ->
          ((Collection<?>) value).stream().map(item::of).collect(joining(",", "[", "]"));
    }
    LogicalType key = LogicalType.of(schema.keySchema());
    return value ->
        ((Map<?, ?>) value)
            .entrySet().stream()
                .map(entry -> member(key.text(entry.getKey()), item, entry.getValue()))
                .collect(joining(",", "{", "}"));
  }

  private static String member(String name, Json json, @Nullable Object value) {
    return quoted(name) + ":" + json.of(value);
  }

  private static Json json(Schema schema) {
    if (schema.type() == Schema.Type.ARRAY) {
      return new Json(container(schema));
    }
    LogicalType type = LogicalType.of(schema);
    if (type.is("jsonb")) {
      return new Json(type::text);
    }
    if (type.type() instanceof SourceType.Builtin builtin
        && NUMERIC.matcher(builtin.sql()).matches()) {
      return new Json(type::text).quotingSpecials();
    }
    LogicalType text = type.as(new SourceType.Builtin("text"));
    return new Json(value -> quoted(text.text(value)));
  }

  private static String quoted(String text) {
    return '"' + String.valueOf(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }

  private record Json(Function<Object, String> spelling) {
    String of(@Nullable Object value) {
      return value == null ? "null" : spelling.apply(value);
    }

    Json quotingSpecials() {
      return new Json(
          spelling.andThen(
              text -> text.equals("NaN") || text.endsWith("Infinity") ? quoted(text) : text));
    }
  }
}

package dev.starfeed.staging.kafka.event;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import dev.starfeed.ddl.source.SourceType;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A type as {@code columns:} spells it, and how values that have no schema are read as one.
 *
 * @param base in PostgreSQL's own spelling, without a modifier
 * @param encoding how events encode it, or empty if the values must show that themselves
 */
public record ColumnType(String base, List<Integer> modifier, boolean array, String encoding) {
  static final String TIME = "time without time zone";
  static final String TIMESTAMP = "timestamp without time zone";
  static final String TIMESTAMPTZ = "timestamp with time zone";
  static final ColumnType TEXT = parse("text");

  /** Throws an {@link IllegalArgumentException} that says what may be written. */
  public static ColumnType parse(String text) {
    Matcher parts =
        Words.SPELLING.matcher(text.strip().toLowerCase(Locale.ROOT).replaceAll("\\s+", " "));
    String base =
        parts.matches()
            ? Words.BASES.get(parts.group("name") + requireNonNullElse(parts.group("zone"), ""))
            : null;
    if (base == null) {
      throw new IllegalArgumentException(
          "Write one of smallint, integer, bigint, numeric(p,s), real, double precision, boolean,"
              + " text, varchar(n), uuid, json, jsonb, bytea, date, time, timetz, timestamp,"
              + " timestamptz and interval");
    }
    List<Integer> modifier =
        Stream.of(parts.group("first"), parts.group("second"))
            .filter(Objects::nonNull)
            .map(Integer::valueOf)
            .toList();
    checkArgument(
        modifier.isEmpty()
            || (modifier.get(0) > 0
                && (base.equals("numeric")
                    ? modifier.get(0) <= 1000 && Iterables.getLast(modifier) <= modifier.get(0)
                    : base.equals("character varying") && modifier.size() == 1)),
        "Only numeric(p,s) and varchar(n) take a size. The unit of a time follows its type, as in:"
            + " timestamp micros");
    String encoding = requireNonNullElse(parts.group("encoding"), "");
    ColumnType type = new ColumnType(base, modifier, parts.group("array") != null, encoding);
    checkArgument(
        encoding.isEmpty() || type.encodings().contains(encoding),
        type.encodings().isEmpty()
            ? "Leave out '%s'"
            : "In place of '%s', write one of " + String.join(", ", type.encodings()),
        encoding);
    return type;
  }

  private static final class Words {
    static final Pattern SPELLING =
        Pattern.compile(
            "(?<name>[a-z0-9 ]+?) ?(\\((?<first>\\d{1,7})(, ?(?<second>\\d{1,4}))?\\))?(?<zone>"
                + " with(out)? time zone)?(?<array>\\[])?("
                + " (?<encoding>base64|string|hex|millis|micros|nanos))?");
    static final Map<String, String> BASES = new HashMap<>();

    static {
      for (String names :
          List.of(
              "smallint,int2",
              "integer,int,int4",
              "bigint,int8",
              "numeric,decimal",
              "real,float4",
              "double precision,double,float8",
              "boolean,bool",
              "text",
              "character varying,varchar",
              "uuid",
              "json",
              "jsonb",
              "bytea",
              "date",
              TIME + ",time",
              "time with time zone,timetz",
              TIMESTAMP + ",timestamp",
              TIMESTAMPTZ + ",timestamptz",
              "interval")) {
        List<String> aliases = Splitter.on(',').splitToList(names);
        aliases.forEach(alias -> BASES.put(alias, aliases.get(0)));
      }
    }
  }

  /** Empty for a type that only a schema can tell how to read, such as a point. */
  static Optional<ColumnType> of(SourceType type) {
    try {
      return Optional.of(parse(sql(type)));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  static String sql(SourceType type) {
    return type instanceof SourceType.ArrayOf list
        ? sql(list.element()) + "[]"
        : ((SourceType.Builtin) type).sql();
  }

  List<String> encodings() {
    return switch (base) {
      case "numeric" -> List.of("base64", "string");
      case "bytea" -> List.of("base64", "hex");
      case TIME, TIMESTAMP, TIMESTAMPTZ -> List.of("millis", "micros", "nanos");
      case "interval" -> List.of("micros", "nanos");
      default -> List.of();
    };
  }

  ColumnType element() {
    return new ColumnType(base, modifier, false, encoding);
  }

  int scale() {
    return modifier.size() == 2 ? modifier.get(1) : 0;
  }

  SourceType type() {
    String size =
        modifier.isEmpty()
            ? ""
            : "(" + modifier.get(0) + (base.equals("numeric") ? "," + scale() : "") + ")";
    SourceType element = new SourceType.Builtin(base + size);
    return array ? new SourceType.ArrayOf(element) : element;
  }
}

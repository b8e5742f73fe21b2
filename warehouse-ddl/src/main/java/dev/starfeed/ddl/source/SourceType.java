package dev.starfeed.ddl.source;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.starfeed.ddl.sql.Sql;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A source column's type. A domain is given as its base type. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
  @JsonSubTypes.Type(value = SourceType.Builtin.class, name = "builtin"),
  @JsonSubTypes.Type(value = SourceType.Collated.class, name = "collated"),
  @JsonSubTypes.Type(value = SourceType.ArrayOf.class, name = "array"),
  @JsonSubTypes.Type(value = SourceType.Enumeration.class, name = "enum"),
  @JsonSubTypes.Type(value = SourceType.Composite.class, name = "composite"),
  @JsonSubTypes.Type(value = SourceType.Range.class, name = "range"),
  @JsonSubTypes.Type(value = SourceType.Extension.class, name = "extension")
})
public sealed interface SourceType {
  /** For an enum or an array of one: the labels that a later form of it has renamed, old to new. */
  default Map<String, String> labelsRenamedIn(SourceType later) {
    if (this instanceof ArrayOf before && later instanceof ArrayOf now) {
      return before.element().labelsRenamedIn(now.element());
    }
    Map<String, String> renamed = new LinkedHashMap<>();
    if (this instanceof Enumeration before && later instanceof Enumeration now) {
      for (Label old : before.labels()) {
        now.labels().stream()
            .filter(label -> label.id() == old.id() && !label.equals(old))
            .forEach(label -> renamed.put(old.text(), label.text()));
      }
    }
    return renamed;
  }

  /** A type that every PostgreSQL has, as {@code format_type} spells it. */
  record Builtin(String sql) implements SourceType {}

  /**
   * A type with its collation. The database's default is spelled out as well.
   *
   * @param provider {@code libc}, {@code icu} or {@code builtin}
   * @param rules ICU's tailoring of the locale, if there is any
   */
  record Collated(
      SourceType type,
      String provider,
      String locale,
      boolean deterministic,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String rules)
      implements SourceType {
    /** The name of its counterpart in the warehouse, which is the same for the same collation. */
    public String name() {
      String plain = locale.toLowerCase(Locale.ROOT).replace("utf-8", "utf8").replace("posix", "c");
      return plain.equals("c")
          ? "c"
          : provider
              + " "
              + plain
              + (deterministic ? "" : " nondeterministic")
              + (rules == null ? "" : " rules " + Sql.digest(rules));
    }
  }

  record ArrayOf(SourceType element) implements SourceType {}

  record Enumeration(String schema, String name, List<Label> labels) implements SourceType {}

  /** An enum's label. Its id stays the same through a rename. */
  record Label(long id, String text) {}

  record Composite(String schema, String name, List<Field> fields) implements SourceType {}

  record Field(String name, SourceType type) {}

  /** A range type that a user made, or its multirange. */
  record Range(String schema, String name, SourceType element, boolean multirange)
      implements SourceType {}

  /**
   * A type from an extension, which the warehouse may lack.
   *
   * @param modifier such as {@code (3)}, or empty
   */
  record Extension(String extension, String name, String modifier) implements SourceType {}
}

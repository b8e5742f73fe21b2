package dev.starfeed.ddl.sql;

import static java.util.stream.Collectors.joining;

import com.google.common.hash.Hashing;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A piece of SQL. Users' text gets in only through {@link #name} and {@link #literal}. */
public record Sql(String text) {
  public static final Sql EMPTY = new Sql("");
  public static final Sql TRUE = new Sql("true");

  private static final int MAX_NAME_BYTES = 63;
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{(\\w+)}");

  public static Sql name(String name) {
    return new Sql('"' + name.replace("\"", "\"\"") + '"');
  }

  public static Sql name(String qualifier, String name) {
    return name(qualifier).dot(name);
  }

  /** Reads the same under either value of {@code standard_conforming_strings}. */
  public static Sql literal(String value) {
    String quoted = "'" + value.replace("'", "''") + "'";
    return new Sql(value.contains("\\") ? "E" + quoted.replace("\\", "\\\\") : quoted);
  }

  public static Sql number(long value) {
    return new Sql(Long.toString(value));
  }

  /**
   * Fills a template's <code>${placeholders}</code>. The values come in the order in which their
   * placeholders first appear; a placeholder that appears again gets the same value.
   */
  public static Sql of(String template, Sql... values) {
    List<String> names = new ArrayList<>();
    String text = template.strip();
    String filled =
        PLACEHOLDER
            .matcher(text)
            .replaceAll(
                found -> {
                  if (!names.contains(found.group(1))) {
                    names.add(found.group(1));
                  }
                  String line =
                      text.substring(text.lastIndexOf('\n', found.start()) + 1, found.start());
                  int indent = line.length() - line.stripLeading().length();
                  return Matcher.quoteReplacement(
                      values[names.indexOf(found.group(1))].indentedBy(indent));
                });
    if (names.size() != values.length) {
      throw new IllegalArgumentException(values.length + " values for " + names);
    }
    return new Sql(filled);
  }

  public static Sql join(String separator, Collection<Sql> pieces) {
    return new Sql(pieces.stream().map(Sql::text).collect(joining(separator)));
  }

  /** One piece for each item, with commas between. */
  public static <T> Sql list(Collection<T> items, Function<? super T, Sql> piece) {
    return join(", ", items.stream().map(piece).toList());
  }

  public static Sql names(Collection<String> names) {
    return list(names, Sql::name);
  }

  /** Each name as a string, followed by its value. */
  public static Sql pairs(List<String> names, List<Sql> values) {
    return list(
        IntStream.range(0, names.size()).boxed().toList(),
        i -> of("${name}, ${value}", literal(names.get(i)), values.get(i)));
  }

  /** Whether a column has none of some texts. */
  public static Sql noneOf(String column, Collection<String> texts) {
    return texts.isEmpty()
        ? TRUE
        : of("${column} NOT IN (${texts})", name(column), list(texts, Sql::literal));
  }

  /** The conjunction of conditions, each of which binds tighter than AND. */
  public static Sql all(Collection<Sql> conditions) {
    return conditions.isEmpty() ? TRUE : join(" AND ", conditions);
  }

  /** Shortens a generated name to what PostgreSQL keeps, so that different names stay different. */
  public static String fitted(String name) {
    if (fits(name)) {
      return name;
    }
    String mark = "~" + digest(name);
    String start = name;
    while (!fits(start + mark)) {
      start = start.substring(0, start.offsetByCodePoints(start.length(), -1));
    }
    return start + mark;
  }

  public static boolean fits(String name) {
    return name.getBytes(StandardCharsets.UTF_8).length <= MAX_NAME_BYTES;
  }

  /** A short, steady stand-in for a text, to tell generated names apart. */
  public static String digest(String text) {
    return Hashing.sha256().hashString(text, StandardCharsets.UTF_8).toString().substring(0, 10);
  }

  public Sql dot(String name) {
    return new Sql(text + "." + name(name).text);
  }

  /** This, or nothing. */
  public Sql when(boolean wanted) {
    return wanted ? this : EMPTY;
  }

  // A line break inside a string or a name is data, and must not be indented.
  private String indentedBy(int spaces) {
    if (spaces == 0 || text.indexOf('\n') < 0) {
      return text;
    }
    StringBuilder indented = new StringBuilder();
    char quote = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      indented.append(c);
      if (c == quote) {
        quote = 0;
      } else if (quote == 0 && (c == '\'' || c == '"')) {
        quote = c;
      } else if (quote == 0 && c == '\n') {
        indented.append(" ".repeat(spaces));
      }
    }
    return indented.toString();
  }

  @Override
  public String toString() {
    return text;
  }
}

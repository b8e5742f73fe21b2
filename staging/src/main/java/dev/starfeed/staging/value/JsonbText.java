package dev.starfeed.staging.value;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;

/**
 * Spells JSON as {@code jsonb} does: short keys first, the last of equal keys, plain numbers and
 * fixed spacing.
 */
final class JsonbText {
  /** The copies of a longer text would not fit in the heap, so it keeps its source's spelling. */
  private static final int MAX_LENGTH = 4 << 20;

  private static final int MAX_DEPTH = 1000;
  private static final String ESCAPED = "\"\\\b\f\n\r\t";
  private static final String ESCAPES = "\"\\bfnrt";
  private static final Comparator<byte[]> KEY_ORDER =
      Comparator.<byte[]>comparingInt(key -> key.length).thenComparing(Arrays::compareUnsigned);

  private final String text;
  private int at;

  private JsonbText(String text) {
    this.text = text;
  }

  static String respelled(String text) {
    checkArgument(text.length() <= MAX_LENGTH);
    JsonbText json = new JsonbText(text);
    StringBuilder out = new StringBuilder(text.length());
    json.value(out, 0);
    checkArgument(text.substring(json.at).isBlank());
    return text.contentEquals(out) ? text : out.toString();
  }

  private void value(StringBuilder out, int depth) {
    checkArgument(depth <= MAX_DEPTH);
    if (skip('{')) {
      object(out, depth + 1);
    } else if (skip('[')) {
      array(out, depth + 1);
    } else if (skip('"')) {
      quote(string(), out);
    } else {
      out.append(word());
    }
  }

  private void object(StringBuilder out, int depth) {
    Map<byte[], StringBuilder> members = new TreeMap<>(KEY_ORDER);
    while (!skip('}')) {
      checkArgument((members.isEmpty() || skip(',')) && skip('"'));
      String key = string();
      checkArgument(skip(':'));
      StringBuilder member = new StringBuilder();
      quote(key, member);
      value(member.append(": "), depth);
      members.put(key.getBytes(UTF_8), member);
    }
    out.append('{');
    String separator = "";
    for (StringBuilder member : members.values()) {
      out.append(separator).append(member);
      separator = ", ";
    }
    out.append('}');
  }

  private void array(StringBuilder out, int depth) {
    out.append('[');
    for (boolean first = true; !skip(']'); first = false) {
      checkArgument(first || skip(','));
      value(out.append(first ? "" : ", "), depth);
    }
    out.append(']');
  }

  private String word() {
    int start = at;
    boolean exponent = false;
    for (; at < text.length() && ",]} \t\r\n".indexOf(text.charAt(at)) < 0; at++) {
      exponent |= text.charAt(at) == 'e' || text.charAt(at) == 'E';
    }
    String word = text.substring(start, at);
    return switch (word) {
      case "true", "false", "null" -> word;
      default -> {
        checkArgument(Character.isDigit(word.charAt(word.length() - 1)));
        yield exponent || word.startsWith("-0") ? Numbers.spelled(word) : word;
      }
    };
  }

  /** Reads up to and over the closing quote. */
  private String string() {
    StringBuilder unescaped = new StringBuilder(0);
    int plainFrom = at;
    for (char next = text.charAt(at++); next != '"'; next = text.charAt(at++)) {
      if (next == '\\') {
        unescaped.append(text, plainFrom, at - 1).append(escape());
        plainFrom = at;
      }
    }
    return unescaped.isEmpty()
        ? text.substring(plainFrom, at - 1)
        : unescaped.append(text, plainFrom, at - 1).toString();
  }

  private char escape() {
    char letter = text.charAt(at++);
    if (letter == 'u') {
      at += 4;
      return (char) HexFormat.fromHexDigits(text, at - 4, at);
    }
    return letter == '/' ? letter : ESCAPED.charAt(ESCAPES.indexOf(letter));
  }

  private static void quote(String string, StringBuilder out) {
    out.append('"');
    for (int index = 0; index < string.length(); index++) {
      char next = string.charAt(index);
      if (next >= ' ' && next != '"' && next != '\\') {
        out.append(next);
      } else if (ESCAPED.indexOf(next) >= 0) {
        out.append('\\').append(ESCAPES.charAt(ESCAPED.indexOf(next)));
      } else {
        out.append("\\u").append(HexFormat.of().toHexDigits(next));
      }
    }
    out.append('"');
  }

  private boolean skip(char wanted) {
    while (text.charAt(at) <= ' ') {
      at++;
    }
    boolean found = text.charAt(at) == wanted;
    at += found ? 1 : 0;
    return found;
  }
}

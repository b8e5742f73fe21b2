package dev.starfeed.ddl.sql;

import com.google.common.base.Ascii;
import java.util.ArrayList;
import java.util.List;

/**
 * A word, name, constant or symbol of SQL text, or a bracketed group of them.
 *
 * @param text for a group, its opening bracket
 * @param inside a group's tokens
 */
public record Token(Kind kind, String text, int start, int end, List<Token> inside) {
  /** Stands for the token before the first or after the last. */
  public static final Token NONE = new Token(Kind.SYMBOL, "", 0, 0, List.of());

  public enum Kind {
    WORD,
    QUOTED,
    CONSTANT,
    SYMBOL,
    GROUP
  }

  public static Token at(List<Token> tokens, int index) {
    return index >= 0 && index < tokens.size() ? tokens.get(index) : NONE;
  }

  /** The runs of tokens between one of the separators and the next. */
  public static List<List<Token>> split(List<Token> tokens, String... separators) {
    List<List<Token>> runs = new ArrayList<>();
    int from = 0;
    for (int i = 0; i <= tokens.size(); i++) {
      if (i == tokens.size() || tokens.get(i).is(separators)) {
        if (i > from) {
          runs.add(tokens.subList(from, i));
        }
        from = i + 1;
      }
    }
    return runs;
  }

  /** Where one of the texts first stands, or the size of the list. */
  public static int find(List<Token> tokens, String... texts) {
    int i = 0;
    while (i < tokens.size() && !tokens.get(i).is(texts)) {
      i++;
    }
    return i;
  }

  /**
   * Whether this is exactly one of the keywords or symbols. Letter case counts, because PostgreSQL
   * prints keywords in capitals and bare names in small letters.
   */
  public boolean is(String... texts) {
    for (String wanted : texts) {
      if (text.equals(wanted)) {
        return true;
      }
    }
    return false;
  }

  public boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED;
  }

  /** The name that this token spells. */
  public String name() {
    return kind == Kind.QUOTED
        ? text.substring(1, text.length() - 1).replace("\"\"", "\"")
        : Ascii.toLowerCase(text);
  }
}

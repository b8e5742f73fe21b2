package dev.starfeed.ddl.dialect;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multimap;
import com.google.common.collect.Sets;
import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.sql.Edit;
import dev.starfeed.ddl.sql.Lexer;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.ddl.sql.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Statements are put together in PostgreSQL's spelling, whichever warehouse is to run them. This
 * respells their names, constants and types for Spark, and leaves their structure alone.
 */
public final class SparkSpelling {
  private static final Map<String, String> TYPES =
      Map.of(
          "text",
          "string",
          "\"char\"",
          "string",
          "jsonb",
          "string",
          "bytea",
          "binary",
          "double precision",
          "double",
          "timestamptz",
          "timestamp_ltz",
          Column.TIMESTAMPTZ,
          "timestamp_ltz",
          Column.TIMESTAMP,
          "timestamp_ntz");

  private static final Set<String> TYPE_WORDS =
      Set.of("precision", "with", "without", "time", "zone");

  private final String text;
  private final Function<List<String>, @Nullable Sql> tables;
  private final List<Edit> edits = new ArrayList<>();

  private SparkSpelling(String text, Function<List<String>, @Nullable Sql> tables) {
    this.text = text;
    this.tables = tables;
  }

  public static Sql of(Sql sql) {
    return of(sql, name -> null);
  }

  /**
   * {@code tables} is given each quoted name of one or two parts, and may answer with what is to
   * stand in its place, already spelled.
   */
  public static Sql of(Sql sql, Function<List<String>, @Nullable Sql> tables) {
    return new SparkSpelling(sql.text(), tables).respell(Lexer.read(sql.text()));
  }

  /**
   * The same for a whole statement. Its bare table aliases get a prefix, since Spark may take one
   * for a column of that name.
   */
  public static Sql statement(Sql sql, Function<List<String>, @Nullable Sql> tables) {
    SparkSpelling spelling = new SparkSpelling(sql.text(), tables);
    List<Token> tokens = Lexer.read(sql.text());
    Multimap<String, Token> qualifiers = ArrayListMultimap.create();
    Multimap<String, Token> definitions = ArrayListMultimap.create();
    findAliases(tokens, qualifiers, definitions);
    for (String alias : Sets.intersection(qualifiers.keySet(), definitions.keySet())) {
      Iterables.concat(qualifiers.get(alias), definitions.get(alias))
          .forEach(token -> spelling.replace(token, token, new Sql("sf_" + alias)));
    }
    return spelling.respell(tokens);
  }

  private static void findAliases(
      List<Token> tokens, Multimap<String, Token> qualifiers, Multimap<String, Token> definitions) {
    boolean selecting = false;
    for (int i = 0; i < tokens.size(); i++) {
      Token token = tokens.get(i);
      Token previous = Token.at(tokens, i - 1);
      findAliases(token.inside(), qualifiers, definitions);
      selecting =
          token.is("SELECT") || (selecting && !(token.is("FROM") && !previous.is("DISTINCT")));
      if (token.kind() != Token.Kind.WORD || token.text().contains("$") || previous.is(".")) {
        continue;
      }
      if (Token.at(tokens, i + 1).is(".")) {
        qualifiers.put(token.text(), token);
      } else if (!selecting && (previous.is("AS", "(") || previous.kind() == Token.Kind.QUOTED)) {
        definitions.put(token.text(), token);
      }
    }
  }

  private Sql respell(List<Token> tokens) {
    walk(tokens, false);
    return Edit.apply(text, edits);
  }

  /** Spark's name for the type of a {@link Column}. */
  public static String type(String type) {
    return type.endsWith("[]")
        ? "array<" + type(type.substring(0, type.length() - 2)) + ">"
        : TYPES.getOrDefault(type, type);
  }

  public static Sql name(String name) {
    return new Sql('`' + name.replace("`", "``") + '`');
  }

  private void walk(List<Token> tokens, boolean cast) {
    for (int i = 0; i < tokens.size(); ) {
      i = step(tokens, i, cast);
    }
  }

  /** Respells what starts at the index, and returns where it ends. */
  private int step(List<Token> tokens, int i, boolean cast) {
    Token token = tokens.get(i);
    Token previous = Token.at(tokens, i - 1);
    Token next = Token.at(tokens, i + 1);
    if (token.isName()
        && (previous.is("::")
            || (cast && previous.is("AS"))
            || (token.is("timestamptz") && next.kind() == Token.Kind.CONSTANT))) {
      return type(tokens, i);
    } else if (token.is("COLLATE") && next.is("\"C\"", "\"default\"")) {
      // Spark compares bytes anyway.
      edits.add(new Edit(previous.end(), next.end(), Sql.EMPTY));
      return i + 2;
    } else if (token.is("SELECT") && next.is("FROM")) {
      edits.add(new Edit(token.end(), next.start(), new Sql(" 1 ")));
    } else if (token.is("[") && previous.is("ARRAY")) {
      edits.add(new Edit(token.start(), token.start() + 1, new Sql("(")));
      edits.add(new Edit(token.end() - 1, token.end(), new Sql(")")));
    } else if (token.kind() == Token.Kind.QUOTED) {
      return quoted(tokens, i);
    } else if (token.isName() && token.text().contains("$")) {
      replace(token, token, name(token.text()));
    } else if (token.kind() == Token.Kind.CONSTANT && token.text().matches("(?s)E?'.*")) {
      replace(token, token, string(token.text()));
    }
    walk(token.inside(), previous.is("CAST", "TRY_CAST"));
    return i + 1;
  }

  private int type(List<Token> tokens, int start) {
    int end = start + 1;
    while (TYPE_WORDS.contains(Token.at(tokens, end).text()) || Token.at(tokens, end).is("[")) {
      end++;
    }
    Token last = tokens.get(end - 1);
    replace(
        tokens.get(start),
        last,
        new Sql(type(text.substring(tokens.get(start).start(), last.end()))));
    return end;
  }

  private int quoted(List<Token> tokens, int start) {
    Token first = tokens.get(start);
    Token second = Token.at(tokens, start + 2);
    boolean qualified = Token.at(tokens, start + 1).is(".") && second.kind() == Token.Kind.QUOTED;
    Sql table =
        Token.at(tokens, start - 1).is(".")
            ? null
            : tables.apply(
                qualified ? List.of(first.name(), second.name()) : List.of(first.name()));
    if (table == null) {
      replace(first, first, name(first.name()));
      return start + 1;
    }
    replace(first, qualified ? second : first, table);
    return start + (qualified ? 3 : 1);
  }

  /** In Spark a backslash always escapes, as it does after PostgreSQL's E. */
  private static Sql string(String constant) {
    boolean escaped = constant.startsWith("E");
    String inside = constant.substring(escaped ? 2 : 1, constant.length() - 1);
    return new Sql(
        "'" + (escaped ? inside : inside.replace("\\", "\\\\")).replace("''", "\\'") + "'");
  }

  private void replace(Token first, Token last, Sql replacement) {
    edits.add(new Edit(first.start(), last.end(), replacement));
  }
}

package dev.starfeed.spark.lake;

import com.google.common.collect.Iterables;
import dev.starfeed.ddl.sql.Lexer;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.ddl.sql.Token;
import java.util.List;

/**
 * One of Starfeed's own statements, taken apart as far as is needed to tell what it writes.
 *
 * @param table the first that it names
 * @param rest what follows that name
 */
record Command(Sql sql, String verb, List<String> table, List<Token> rest) {
  static Command of(Sql sql) {
    List<Token> tokens = Lexer.read(sql.text());
    int start = Iterables.indexOf(tokens, token -> token.kind() == Token.Kind.QUOTED);
    int end = start + (Token.at(tokens, start + 1).is(".") ? 3 : 1);
    return new Command(
        sql,
        tokens.get(0).text(),
        start < 0 ? List.of() : parts(tokens.subList(start, end)),
        tokens.subList(end, tokens.size()));
  }

  /** The one or two parts of a table's name. */
  static List<String> parts(Sql name) {
    return parts(Lexer.read(name.text()));
  }

  private static List<String> parts(List<Token> name) {
    return name.stream().filter(Token::isName).map(Token::name).toList();
  }

  Sql text(List<Token> tokens) {
    return new Sql(sql.text().substring(tokens.get(0).start(), Iterables.getLast(tokens).end()));
  }

  /** The text of the rest, from one of its tokens on. */
  Sql from(int index) {
    return text(rest.subList(index, rest.size()));
  }
}

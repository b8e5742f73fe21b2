package dev.starfeed.ddl.query;

import dev.starfeed.ddl.model.Functions;
import dev.starfeed.ddl.sql.Token;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Finds the calls whose result changes although no table does. */
final class Clock {
  private static final Set<String> STABLE_CLOCKS =
      Set.of("now", "transaction_timestamp", "statement_timestamp");

  private Clock() {}

  static boolean isReadAt(List<Token> tokens, int index, Functions functions) {
    Token token = tokens.get(index);
    Token next = Token.at(tokens, index + 1);
    if (token.is(
        "CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "LOCALTIME", "LOCALTIMESTAMP")) {
      return true;
    }
    return token.isName()
        && next.is("(")
        && (STABLE_CLOCKS.contains(token.name())
            || functions.changing().contains(token.name())
            || (token.is("age") && Token.split(next.inside(), ",").size() == 1));
  }

  static boolean isReadIn(List<Token> tokens, Functions functions) {
    return IntStream.range(0, tokens.size())
        .anyMatch(
            i -> isReadAt(tokens, i, functions) || isReadIn(tokens.get(i).inside(), functions));
  }
}

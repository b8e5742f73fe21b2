package dev.starfeed.spark.lake;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multimap;
import com.google.common.graph.Traverser;
import dev.starfeed.ddl.plan.Plan;
import dev.starfeed.ddl.sql.Lexer;
import dev.starfeed.ddl.sql.Token;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * How many columns a select's broadest expression reads. Spark carries ranges across joins by
 * propagating constraints, and in doing so copies an expression for every combination of its
 * columns' aliases. Twenty columns fill a driver's heap.
 */
final class Breadth {
  private static final int SAFE = 10;

  private record Read(String table, String column) {}

  private final List<Set<Read>> expressions = new ArrayList<>();

  /** What the expressions of each name read. Spark may put them in that name's place. */
  private final Multimap<String, Read> named = HashMultimap.create();

  private Breadth() {}

  /** Whether Spark can afford it for a plan's selects and keys. */
  static boolean allowsRanges(Plan plan) {
    return plan.star().targets().stream()
            .allMatch(target -> of(target.query()) <= SAFE && target.key().size() <= SAFE)
        && plan.star().mirrors().stream()
            .allMatch(mirror -> mirror.capture().table().identity().size() <= SAFE);
  }

  /**
   * The same for a statement, which may make one text of many columns: a version's, or a keyless
   * row's.
   */
  static boolean allowsRanges(List<Token> tokens) {
    return IntStream.range(0, tokens.size())
        .allMatch(
            i -> {
              List<Token> inside = tokens.get(i).inside();
              return allowsRanges(inside)
                  && !(Token.at(tokens, i - 1).is("named_struct")
                      && Token.split(inside, ",").size() > 2 * SAFE);
            });
  }

  /** For a select as it is printed, where each column has its table's alias. It errs upwards. */
  static int of(String query) {
    Breadth breadth = new Breadth();
    breadth.addQuery(Lexer.read(query));
    Traverser<Read> sources = Traverser.forGraph(read -> breadth.named.get(read.column));
    return breadth.expressions.stream()
        .mapToInt(reads -> Iterables.size(sources.breadthFirst(reads)))
        .max()
        .orElse(0);
  }

  private void addQuery(List<Token> tokens) {
    for (List<Token> expression :
        Token.split(tokens, ",", "SELECT", "FROM", "JOIN", "ON", "WHERE", "BY", "HAVING")) {
      Set<Read> reads = new HashSet<>();
      addReads(expression, reads);
      expressions.add(reads);
      if (Token.at(expression, expression.size() - 2).is("AS")) {
        named.putAll(Iterables.getLast(expression).name(), reads);
      }
    }
  }

  private void addReads(List<Token> tokens, Set<Read> reads) {
    for (int i = 0; i < tokens.size(); i++) {
      List<Token> inside = tokens.get(i).inside();
      if (Token.find(inside, "SELECT", "JOIN") < inside.size()) {
        addQuery(inside);
      } else if (tokens.get(i).is(".")) {
        reads.add(new Read(Token.at(tokens, i - 1).name(), Token.at(tokens, i + 1).name()));
      } else {
        addReads(inside, reads);
      }
    }
  }
}

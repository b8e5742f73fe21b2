package dev.starfeed.spark.select;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.tree.ParseTree;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.NamedQueryContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.QueryContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.SetOperationContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.TableNameContext;

/**
 * Prints the queries of one {@code WITH} where they are mentioned. Only a recursive one stays in
 * the clause, at which the planner gives up and has the target recomputed.
 */
final class Ctes {
  private final Printing printing;
  private final QueryPrinter queries;
  private final List<String> kept = new ArrayList<>();
  private final Set<String> mentioned = new HashSet<>();

  Ctes(Printing printing) {
    this.printing = printing;
    this.queries = new QueryPrinter(printing);
  }

  Rows print(QueryContext query, Scope outer) {
    printing.noteReshaped();
    Scope scope = outer;
    for (NamedQueryContext named : query.ctes().namedQuery()) {
      String name = Quoting.name(named.name);
      boolean recursive = query.ctes().RECURSIVE() != null && mentions(named.query(), name);
      scope =
          scope.with(name, recursive ? recursive(name, named, scope) : inlined(name, named, scope));
    }
    Rows body = queries.body(query, scope);
    return kept.isEmpty()
        ? body
        : new Rows(
            "WITH RECURSIVE " + String.join(",\n", kept) + "\n" + body.sql(),
            body.labels(),
            body.columns());
  }

  private static boolean mentions(ParseTree tree, String name) {
    return tree instanceof TableNameContext table
        ? Quoting.name(table.identifierReference()).equalsIgnoreCase(name)
        : IntStream.range(0, tree.getChildCount()).anyMatch(i -> mentions(tree.getChild(i), name));
  }

  private Scope.Cte inlined(String name, NamedQueryContext named, Scope scope) {
    return (from, alias) -> {
      Rows rows = queries.query(named.query(), scope).renamed(Quoting.names(named.columnAliases));
      if (!mentioned.add(name) && PrintedText.random(rows.sql())) {
        throw Refusal.unfollowed(
            "random values in " + name + ", and reads it twice",
            "Make it a target of its own, and read that");
      }
      return from.derived(rows, alias, name);
    };
  }

  private Scope.Cte recursive(String name, NamedQueryContext named, Scope scope) {
    QueryContext body = named.query();
    if (!(body.queryTerm() instanceof SetOperationContext union)
        || body.ctes() != null
        || body.queryOrganization().getChildCount() > 0) {
      throw Refusal.unfollowed(
          "the recursive query " + name + " in an unusual form",
          "Write it as (SELECT ... UNION ALL SELECT ...)");
    }
    Rows start = queries.term(union.left, scope).renamed(Quoting.names(named.columnAliases));
    Rows itself = new Rows(printing.alias(name), start.columns());
    Scope.Cte cte = (from, alias) -> from.named(itself, alias, name);
    Rows all =
        QueryPrinter.combined(start, union, queries.term(union.right, scope.with(name, cte)));
    kept.add(
        itself.sql()
            + Quoting.printed(itself.labels())
            + (named.LEVEL() == null
                ? ""
                : " MAX RECURSION LEVEL " + named.integerValue().getText())
            + " AS ("
            + all.sql()
            + ")");
    return cte;
  }
}

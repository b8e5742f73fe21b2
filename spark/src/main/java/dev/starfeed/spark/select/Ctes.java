package dev.starfeed.spark.select;

import java.util.stream.IntStream;
import org.antlr.v4.runtime.tree.ParseTree;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.CtesContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.NamedQueryContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.TableNameContext;

/** Makes the queries of a {@code WITH} stand where they are mentioned. */
record Ctes(Printing printing) {
  Scope define(CtesContext with, Scope outer) {
    printing.noteReshaped();
    Scope scope = outer;
    for (NamedQueryContext named : with.namedQuery()) {
      scope =
          scope.with(
              Quoting.name(named.name),
              new Inlined(named, with.RECURSIVE() != null, scope, printing));
    }
    return scope;
  }

  private static final class Inlined implements Scope.Cte {
    private final NamedQueryContext named;
    private final String name;
    private final boolean mayRecur;
    private final Scope scope;
    private final Printing printing;
    private boolean printed;

    Inlined(NamedQueryContext named, boolean mayRecur, Scope scope, Printing printing) {
      this.named = named;
      this.name = Quoting.name(named.name);
      this.mayRecur = mayRecur;
      this.scope = scope;
      this.printing = printing;
    }

    @Override
    public Rows print() {
      if (mayRecur && mentionsItself(named.query())) {
        throw Refusal.unfollowed(
            "the recursive query " + name, "Join the table to itself once for each level");
      }
      Rows rows =
          new QueryPrinter(printing)
              .query(named.query(), scope)
              .renamed(Quoting.names(named.columnAliases));
      if (printed && Builtins.randomIn(rows.sql())) {
        throw Refusal.unfollowed(
            "random values in " + name + ", and reads it twice",
            "Make it a target of its own, and read that");
      }
      printed = true;
      return rows;
    }

    private boolean mentionsItself(ParseTree tree) {
      return tree instanceof TableNameContext table
          ? Quoting.name(table.identifierReference()).equalsIgnoreCase(name)
          : IntStream.range(0, tree.getChildCount())
              .anyMatch(i -> mentionsItself(tree.getChild(i)));
    }
  }
}

package dev.starfeed.ddl.query;

import com.google.common.collect.Sets;
import java.util.List;
import java.util.Set;

/** An item of a FROM clause, or a join of them. */
public sealed interface From {
  static From nothing() {
    return new Opaque(Set.of());
  }

  /** The names of all items defined in it, however deep. */
  Set<String> items();

  /** The columns that it takes from items to its left. */
  default Set<Expr.Ref> lateral() {
    return Set.of();
  }

  /**
   * One reading of an input.
   *
   * @param position where it stands in the text. A CTE's tables are read once for each mention, at
   *     the same position
   */
  record Table(String item, String input, int position) implements From {
    @Override
    public Set<String> items() {
      return Set.of(item);
    }
  }

  record Derived(
      String item, Query query, List<String> columns, Set<String> items, Set<Expr.Ref> lateral)
      implements From {}

  /** Rows that come from no table: a function or {@code VALUES}. */
  record Opaque(Set<String> items) implements From {}

  /**
   * A join of any kind.
   *
   * @param padsLeft whether a right row without a partner is kept, with NULLs on the left
   */
  record Join(
      int number,
      From left,
      From right,
      boolean padsLeft,
      boolean padsRight,
      List<Expr> on,
      List<Query.Subquery> subqueries)
      implements From {
    @Override
    public Set<String> items() {
      return Sets.union(left.items(), right.items()).immutableCopy();
    }

    @Override
    public Set<Expr.Ref> lateral() {
      return Sets.union(left.lateral(), right.lateral()).immutableCopy();
    }
  }
}

package dev.starfeed.staging.mysql.layout;

import java.util.List;

/**
 * What it takes to follow a captured table from the warehouse's position on.
 *
 * @param doubted whether its rows or its foreign keys may not be as the warehouse has them, so that
 *     no cascade is followed into it until its next copy
 */
public record Followed(Layout layout, List<Cascade> cascades, boolean doubted) {
  /** The same once an ancestor has this layout. */
  public Followed withAncestor(Layout ancestor) {
    return new Followed(
        layout,
        cascades.stream()
            .map(
                it ->
                    it.ancestor().table().equals(ancestor.table())
                        ? new Cascade(ancestor, it.key(), it.rule())
                        : it)
            .toList(),
        doubted);
  }
}

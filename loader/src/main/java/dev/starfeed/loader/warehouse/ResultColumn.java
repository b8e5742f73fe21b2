package dev.starfeed.loader.warehouse;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * A column of a user's query.
 *
 * @param base a type that every PostgreSQL has, without its size
 * @param precision the length of a text or the digits of a numeric; 0 if it has no limit
 */
public record ResultColumn(String name, String base, int precision, int scale) {
  /** With a number after any name that repeats: readers keep only one of two. */
  public static List<ResultColumn> distinct(List<ResultColumn> columns, Comparator<String> order) {
    Set<String> taken = new TreeSet<>(order);
    List<ResultColumn> distinct = new ArrayList<>();
    for (ResultColumn column : columns) {
      String name = column.name;
      for (int copy = 2; !taken.add(name); copy++) {
        name = column.name + "_" + copy;
      }
      distinct.add(new ResultColumn(name, column.base, column.precision, column.scale));
    }
    return distinct;
  }

  /** As {@code format_type} spells it. */
  public String type() {
    return (base.equals("bpchar") && precision > 0 ? "character" : base) + size();
  }

  public String size() {
    if (precision == 0) {
      return "";
    }
    return "(" + precision + (isNumeric() ? "," + scale : "") + ")";
  }

  public boolean isNumeric() {
    return base.equals("numeric");
  }
}

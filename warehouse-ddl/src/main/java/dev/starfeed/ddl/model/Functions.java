package dev.starfeed.ddl.model;

import java.util.List;

/** Those of the functions that a query calls which do more than compute a value from a row. */
public record Functions(List<String> aggregates, List<String> setReturning, List<String> changing) {
  public static final Functions NONE = new Functions(List.of(), List.of(), List.of());
}

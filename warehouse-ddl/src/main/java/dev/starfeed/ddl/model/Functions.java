package dev.starfeed.ddl.model;

import java.util.List;
import java.util.Objects;

/**
 * Those of the functions that a query calls which do more than compute a value from a row.
 *
 * @param definitions a digest of the users' own functions among all that it calls, or empty text
 */
public record Functions(
    List<String> aggregates, List<String> setReturning, List<String> changing, String definitions) {
  public static final Functions NONE = new Functions(List.of(), List.of(), List.of());

  public Functions {
    // In stored JSON it may be left out.
    definitions = Objects.requireNonNullElse(definitions, "");
  }

  public Functions(List<String> aggregates, List<String> setReturning, List<String> changing) {
    this(aggregates, setReturning, changing, "");
  }
}

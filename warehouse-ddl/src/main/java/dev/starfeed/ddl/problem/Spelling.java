package dev.starfeed.ddl.problem;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Suggests what a mistyped name may have meant. */
public final class Spelling {
  private Spelling() {}

  /** The known name that is nearest to the typed one, if any is near. */
  public static Optional<String> nearest(String typed, Collection<String> known) {
    return known.stream()
        .min(Comparator.comparingInt(name -> distance(typed, name)))
        .filter(name -> distance(typed, name) <= Math.max(2, typed.length() / 3));
  }

  /** A remedy that offers the nearest name, or else lists some of the known ones. */
  public static String suggest(String typed, Collection<String> known) {
    return nearest(typed, known)
        .map(name -> "Did you mean " + name + "?")
        .orElseGet(
            () ->
                known.isEmpty()
                    ? "There is none to choose from."
                    : known.stream()
                        .limit(30)
                        .collect(joining(", ", "Choose from: ", known.size() > 30 ? ", ..." : "")));
  }

  private static int distance(String a, String b) {
    return LevenshteinDistance.getDefaultInstance()
        .apply(a.toLowerCase(Locale.ROOT), b.toLowerCase(Locale.ROOT));
  }
}

package dev.starfeed.loader.verify;

import static java.util.Comparator.comparingInt;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows that one side of a comparison has for one key. */
record KeyRows(long count, List<List<Value>> distinct) {
  static final KeyRows NONE = new KeyRows(0, List.of());

  /** Among the positions of the columns that differ, this stands for the number of rows. */
  private static final int COUNT = -1;

  /**
   * A column's value.
   *
   * @param digest of all of it
   * @param start null for NULL
   */
  record Value(String digest, @Nullable String start) {}

  KeyRows plus(KeyRows other) {
    List<List<Value>> all = new ArrayList<>(distinct);
    all.addAll(other.distinct);
    return new KeyRows(count + other.count, all);
  }

  /** A row that only the other side has, with the row of this side that is most like it. */
  List<List<Value>> unequalPair(KeyRows other) {
    return other.distinct.stream()
        .filter(row -> !distinct.isEmpty() && !distinct.contains(row))
        .findFirst()
        .map(
            row ->
                List.of(
                    Collections.min(distinct, comparingInt(own -> differing(own, row).size())),
                    row))
        .orElse(List.of());
  }

  /** In what the two sides differ, in a form that can be compared with another such set. */
  Set<Integer> differences(KeyRows other) {
    List<List<Value>> pair = unequalPair(other);
    Set<Integer> found =
        new HashSet<>(pair.isEmpty() ? List.of() : differing(pair.get(0), pair.get(1)));
    if (count != other.count) {
      found.add(COUNT);
    }
    return found;
  }

  static List<Integer> differing(List<Value> one, List<Value> other) {
    return IntStream.range(0, one.size())
        .filter(i -> !one.get(i).digest().equals(other.get(i).digest()))
        .boxed()
        .toList();
  }
}

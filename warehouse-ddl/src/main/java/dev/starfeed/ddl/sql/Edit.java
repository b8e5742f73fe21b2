package dev.starfeed.ddl.sql;

import java.util.Collection;
import java.util.Comparator;

/** Replaces a stretch of SQL text, or inserts where the stretch is empty. */
public record Edit(int start, int end, Sql replacement) {
  /** Applies edits that do not overlap. Insertions at one place keep their order. */
  public static Sql apply(String text, Collection<Edit> edits) {
    StringBuilder edited = new StringBuilder();
    int done = 0;
    for (Edit edit :
        edits.stream()
            .sorted(Comparator.comparingInt(Edit::start).thenComparingInt(Edit::end))
            .toList()) {
      edited.append(text, done, edit.start).append(edit.replacement.text());
      done = edit.end;
    }
    return new Sql(edited.append(text, done, text.length()).toString());
  }

  public static Edit insert(int at, Sql text) {
    return new Edit(at, at, text);
  }
}

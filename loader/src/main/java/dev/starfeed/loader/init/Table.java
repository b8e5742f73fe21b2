package dev.starfeed.loader.init;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A source table, as far as guessing a star needs it.
 *
 * @param sql its name as a {@code select} would spell it
 * @param key its primary key, or else its replica identity's index; may be empty
 * @param obstacle why its changes cannot be captured, and what to do; null if they can
 */
record Table(
    long id,
    String name,
    String sql,
    List<Column> columns,
    List<String> key,
    List<ForeignKey> foreignKeys,
    @Nullable String obstacle) {
  private static final Pattern SECRET =
      Pattern.compile("(?i).*(passw|pwd|secret|token|api_?key|salt$|(^|_)ssn$).*");
  private static final Pattern BOOKKEEPING =
      Pattern.compile(
          "(?i).*(creat|updat|modif|delet|insert|birth|last_|valid_|expir|regist|signed_?up|joined|hire).*");
  private static final Pattern CREATION = Pattern.compile("(?i).*(creat|insert).*");

  record Column(String name, String sql, String type) {
    /** The type of text that the source compares without regard to case or trailing spaces. */
    static final String CASELESS = "caseless text";

    boolean isCaseless() {
      return type.equals(CASELESS);
    }

    boolean isTime() {
      return Set.of("date", "timestamp", "timestamptz").contains(type);
    }

    /** Whether it looks like a secret or a blob, which nobody would want in a star unasked. */
    boolean isLeftOut() {
      return SECRET.matcher(name).matches() || Set.of("bytea", "tsvector").contains(type);
    }
  }

  record ForeignKey(List<String> columns, long parent, List<String> parentColumns) {}

  Column column(String wanted) {
    return columns.stream()
        .filter(column -> column.name().equals(wanted))
        .findFirst()
        .orElseThrow();
  }

  /** The columns that say when something happened, as opposed to when the row was written. */
  List<Column> eventTimes() {
    return columns.stream()
        .filter(
            column ->
                column.isTime()
                    && !column.isLeftOut()
                    && !BOOKKEEPING.matcher(column.name()).matches())
        .toList();
  }

  /** The event times, or failing those the time of the row's creation. */
  List<Column> times() {
    return eventTimes().isEmpty()
        ? columns.stream()
            .filter(
                column ->
                    column.isTime()
                        && !column.isLeftOut()
                        && CREATION.matcher(column.name()).matches())
            .toList()
        : eventTimes();
  }

  boolean isLink(Column column) {
    return key.contains(column.name())
        || foreignKeys.stream().anyMatch(link -> link.columns().contains(column.name()));
  }
}

package dev.starfeed.staging.mysql.layout;

import static java.util.stream.Collectors.toMap;

import dev.starfeed.ddl.source.SourceColumn;
import dev.starfeed.ddl.source.SourceTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * MySQL gives a column no lasting number, so its number is carried on from the last description.
 */
public final class ColumnNumbers {
  private static final String HIGHEST = "highest column";

  private ColumnNumbers() {}

  /** A new name in the place of a lost one, and of its type, is taken for a rename. */
  public static SourceTable after(SourceTable before, SourceTable now) {
    Map<String, Integer> numbers =
        before.columns().stream().collect(toMap(SourceColumn::name, SourceColumn::number));
    Set<String> names = now.columns().stream().map(SourceColumn::name).collect(Collectors.toSet());
    int highest =
        Integer.parseInt(
            before.marks().getOrDefault(HIGHEST, Integer.toString(before.columns().size())));
    List<SourceColumn> columns = new ArrayList<>();
    int place = 0;
    for (SourceColumn column : now.columns()) {
      SourceColumn old = place < before.columns().size() ? before.columns().get(place) : null;
      Integer number = numbers.get(column.name());
      if (number == null
          && old != null
          && !names.contains(old.name())
          && old.type().equals(column.type())
          && columns.stream().noneMatch(taken -> taken.number() == old.number())) {
        number = old.number();
      }
      if (number == null) {
        number = ++highest;
      } else {
        place = before.columns().indexOf(before.column(number).orElseThrow()) + 1;
      }
      columns.add(new SourceColumn(number, column.name(), column.type(), null));
    }
    return new SourceTable(
        now.name(),
        now.id(),
        columns,
        now.primaryKey(),
        now.identity(),
        false,
        Map.of(HIGHEST, Integer.toString(highest)));
  }
}

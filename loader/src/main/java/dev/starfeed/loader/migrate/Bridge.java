package dev.starfeed.loader.migrate;

import static java.util.Objects.requireNonNull;

import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.model.Mirror;
import dev.starfeed.ddl.model.Read;
import dev.starfeed.ddl.model.Star;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.source.Capture;
import dev.starfeed.ddl.source.SourceColumn;
import dev.starfeed.ddl.source.SourceTable;
import dev.starfeed.ddl.source.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * The stored star, fitted to what the source's tables have become, so that pending changes can
 * drain under it: a change may already hold a new column, or a value of a wider type.
 */
public final class Bridge {
  private final Star stored;
  private final Star desired;
  private final Map<TableName, SourceTable> today;

  /** Takes the tables that now have the names of the stored ones. */
  public Bridge(Star stored, Star desired, Map<TableName, SourceTable> today) {
    this.stored = stored;
    this.desired = desired;
    this.today = today;
  }

  public Star star() {
    List<Mirror> mirrors = stored.mirrors().stream().map(this::fit).toList();
    Map<String, List<Column>> inputs = new HashMap<>();
    mirrors.forEach(mirror -> inputs.put(mirror.name(), mirror.columns()));
    List<Target> targets = new ArrayList<>();
    for (Target old : stored.targets()) {
      Target target =
          old.with(
              widened(
                  old.columns(), desired.target(old.name()).map(Target::columns).orElse(List.of())),
              old.reads().stream()
                  .map(
                      read ->
                          new Read(
                              read.input(),
                              widened(read.columns(), inputs.getOrDefault(read.input(), List.of())),
                              read.used(),
                              read.primaryKey()))
                  .toList());
      inputs.put(Target.inputName(target.name()), target.columns());
      targets.add(target);
    }
    return new Star(stored.schema(), stored.timezone(), mirrors, targets);
  }

  /** Whether a table's changes still name their rows in the way that its mirror knows them. */
  public boolean canFollow(Mirror mirror) {
    SourceTable before = mirror.capture().table();
    SourceTable now = today.get(before.name());
    return now == null
        || (identity(before).equals(identity(now))
            && before.inParts() == now.inParts()
            && Collections.disjoint(before.identity(), mirror.retyped()));
  }

  /** Whether the fitted mirror lacks something that only the source's table has. */
  public boolean needsCopy(Mirror fitted, Mirror wanted) {
    List<Integer> have = fitted.capture().columns().stream().map(SourceColumn::number).toList();
    // A bag knows its rows by their text, so that any change to it loses track of them.
    boolean bagChanged =
        wanted.capture().table().identity().isEmpty()
            && !(stored.mirror(wanted.name()).orElseThrow().columns().equals(wanted.columns())
                && stored.timezone().equals(desired.timezone()));
    return fitted.capture().table().id() != wanted.capture().table().id()
        || !canFollow(fitted)
        || bagChanged
        || wanted.capture().columns().stream()
            .anyMatch(column -> !have.contains(column.number()) || !sameSource(fitted, column));
  }

  private static boolean sameSource(Mirror fitted, SourceColumn wanted) {
    SourceColumn have =
        fitted.capture().columns().stream()
            .filter(column -> column.number() == wanted.number())
            .findFirst()
            .orElseThrow();
    return !fitted.retyped().contains(have.name())
        && Objects.equals(have.generated(), wanted.generated());
  }

  private static List<Integer> identity(SourceTable table) {
    return table.columns().stream()
        .filter(column -> table.identity().contains(column.name()))
        .map(SourceColumn::number)
        .toList();
  }

  private Mirror fit(Mirror mirror) {
    Capture capture = mirror.capture();
    SourceTable now = today.get(capture.name());
    Mirror wanted =
        desired
            .mirror(mirror.name())
            .filter(other -> other.capture().table().id() == capture.table().id())
            .orElse(null);
    Map<Integer, Column> wantedColumns = wanted == null ? Map.of() : wanted.columnsByNumber();
    List<SourceColumn> captured = new ArrayList<>(capture.columns());
    List<Column> columns = new ArrayList<>();
    Set<String> retyped = new LinkedHashSet<>(mirror.retyped());
    for (int i = 0; i < captured.size(); i++) {
      SourceColumn before = captured.get(i);
      Column column = mirror.columns().get(i);
      Column counterpart = wantedColumns.get(before.number());
      boolean widens = counterpart != null && Widening.holds(column, counterpart);
      columns.add(widens ? counterpart.renamed(column.name()) : column);
      for (SourceColumn candidate : now == null ? List.<SourceColumn>of() : now.columns()) {
        boolean same = wanted != null && candidate.number() == before.number();
        boolean fits =
            same && widens
                ? !column.type().equals(columns.get(i).type())
                    || Widening.readsAlike(before.type(), candidate.type())
                : candidate.type().equals(before.type());
        if (!fits
            && (candidate.number() == before.number() || candidate.name().equals(before.name()))) {
          retyped.add(before.name());
        }
      }
    }
    if (wanted != null && !capture.table().identity().isEmpty()) {
      for (SourceColumn column : wanted.capture().sent()) {
        boolean known =
            capture.table().column(column.number()).isPresent()
                || captured.stream()
                    .anyMatch(
                        other ->
                            other.number() == column.number()
                                || other.name().equals(column.name()));
        if (!known) {
          captured.add(column);
          columns.add(requireNonNull(wantedColumns.get(column.number())));
        }
      }
    }
    return new Mirror(
        new Capture(capture.table(), captured, capture.everyVersion()),
        columns,
        List.copyOf(retyped));
  }

  private static List<Column> widened(List<Column> columns, List<Column> wanted) {
    return columns.stream()
        .map(
            column ->
                Column.named(wanted, column.name())
                    .filter(other -> Widening.holds(column, other))
                    .orElse(column))
        .toList();
  }
}

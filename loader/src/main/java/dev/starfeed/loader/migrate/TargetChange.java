package dev.starfeed.loader.migrate;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.model.Reference;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.model.TargetSpec;
import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.ddl.statement.Alter;
import dev.starfeed.ddl.statement.TargetTable;
import dev.starfeed.loader.warehouse.Conversion;
import dev.starfeed.loader.warehouse.Session;
import dev.starfeed.loader.warehouse.Widening;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The steps from the table that the warehouse has to the one that a target needs. */
final class TargetChange {
  // The parts of a column's origin.
  private static final int TABLE_ID = 0;
  private static final int NUMBER = 1;
  private static final int MIRROR = 2;

  private final Session session;
  private final Target target;
  private final Mark mark;
  private final boolean discard;
  private final Sql table;
  private final Alter alter;
  private final TargetTable ddl;
  private final Map<String, Column> present = new LinkedHashMap<>();
  private final Map<String, String> renames = new LinkedHashMap<>();

  final List<Step> steps = new ArrayList<>();
  final List<Problem> refusals = new ArrayList<>();
  final List<String> added = new ArrayList<>();
  final List<String> resumed = new ArrayList<>();

  /** Whether the table's rows do not survive the steps. */
  boolean emptied;

  /** Takes whether the table's history may be discarded. */
  TargetChange(Session session, Layout layout, Target target, Mark mark, boolean discard) {
    this.session = session;
    this.target = target;
    this.mark = mark;
    this.discard = discard;
    this.table = layout.target(target.name());
    this.alter = new Alter(layout.dialect(), table);
    this.ddl = new TargetTable(layout, target);
    session.catalog().columns(table).forEach(column -> present.put(column.name(), column));
    if ((mark.kind() == TargetSpec.Kind.CALENDAR) != target.calendar()) {
      lose("it would become another kind of table");
      step("make it anew", Sql.of("DROP TABLE ${table}", table), ddl.create());
      return;
    }
    followCopiedColumns();
    checkKey();
    dropBookkeeping();
    target.storedColumns().forEach(this::fit);
  }

  /** A copy follows its source table's renamed and dropped columns, by their numbers. */
  private void followCopiedColumns() {

    for (int i = 0; i < mark.origins().size(); i++) {
      String origin = mark.origins().get(i);
      String name = mark.columns().get(i);
      if (origin.isEmpty()) {
        continue;
      }
      int now =
          Iterables.indexOf(
              target.origins(),
              other -> alike(origin, other, TABLE_ID) && alike(origin, other, NUMBER));
      if (now >= 0 && !target.columns().get(now).name().equals(name)) {
        renames.put(name, target.columns().get(now).name());
      } else if (now < 0
          && !mark.keepDeleted()
          && goneFromSource(origin, name)
          && present.remove(name) != null) {
        columnStep(name, "drop column " + name + ", as the source has", alter.drop(name));
      }
    }
    String surrogate = mark.surrogate();
    if (surrogate != null && target.dimension() && !surrogate.equals(target.surrogate())) {
      renames.put(surrogate, target.surrogateKey());
    }
    renames.keySet().retainAll(present.keySet());
    List<String> taken = new ArrayList<>(renames.values());
    taken.addAll(newBookkeeping());
    for (String wanted : taken) {
      if (present.containsKey(wanted) && !renames.containsKey(wanted)) {
        renames.put(
            wanted, Sql.fitted(wanted + "_before_" + Sql.digest(String.join(" ", mark.origins()))));
      }
    }
    if (!renames.isEmpty()) {
      steps.add(new Step(target.name(), "rename columns " + renames, Renames.of(alter, renames)));
      List<Column> columns =
          present.values().stream().map(column -> column.renamed(renamed(column.name()))).toList();
      present.clear();
      columns.forEach(column -> present.put(column.name(), column));
    }
  }

  /** The columns that Starfeed now adds. Their names may still belong to ones of the select. */
  private List<String> newBookkeeping() {
    Set<String> had = new HashSet<>(Lists.transform(target.references(), Reference::column));
    had.removeAll(mark.columns());
    had.addAll(Column.names(target.columns()));
    if (mark.keepDeleted()) {
      had.add(Target.IS_DELETED);
    }
    if (mark.surrogate() != null) {
      had.addAll(List.of(mark.surrogate(), Target.IS_INFERRED));
    }
    if (!mark.history().isEmpty()) {
      had.addAll(List.of(Target.VALID_FROM, Target.VALID_TO, Target.IS_CURRENT));
    }
    return Column.names(target.storedColumns()).stream()
        .filter(name -> !had.contains(name))
        .toList();
  }

  /** The columns that have left the model, and whose history the table still holds. */
  List<String> historyLeftBehind() {
    return mark.history().stream()
        .map(this::renamed)
        .filter(
            column ->
                target.versioned() && !emptied && Column.named(target.columns(), column).isEmpty())
        .toList();
  }

  /** A table that was made anew numbers its columns afresh, so that only their names are left. */
  private boolean goneFromSource(String origin, String name) {
    return target.origins().stream()
        .anyMatch(
            other ->
                alike(origin, other, TABLE_ID)
                    || (alike(origin, other, MIRROR)
                        && Column.named(target.columns(), name).isEmpty()));
  }

  private static boolean alike(String origin, String other, int part) {
    Splitter parts = Splitter.on('.').limit(3);
    return !other.isEmpty()
        && parts.splitToList(origin).get(part).equals(parts.splitToList(other).get(part));
  }

  private String renamed(String name) {
    return renames.getOrDefault(name, name);
  }

  private void checkKey() {
    if (!Set.copyOf(Lists.transform(mark.key(), this::renamed)).equals(Set.copyOf(target.key()))) {
      if (mark.keepDeleted() && (mark.surrogate() != null || has("is_deleted"))) {
        lose("its key would change from " + mark.key() + " to " + target.key());
      }
      empty();
    }
  }

  private void dropBookkeeping() {
    List<String> untracked =
        mark.history().stream()
            .map(this::renamed)
            .filter(column -> !target.history().contains(column))
            .filter(
                column ->
                    !target.versioned()
                        || (Column.named(target.columns(), column).isPresent() && varies(column)))
            .toList();
    if (!untracked.isEmpty() && has("NOT is_current")) {
      lose("the history of " + String.join(", ", untracked) + " would be overwritten");
    }
    if (!mark.history().isEmpty() && !target.versioned()) {
      drop(Target.VALID_FROM, Target.VALID_TO, Target.IS_CURRENT);
    }
    String surrogate = mark.surrogate();
    if (surrogate != null && !target.dimension()) {
      lose("its surrogate keys would go");
      drop(surrogate, Target.IS_INFERRED);
    }
    if (mark.keepDeleted() && !target.keepDeleted()) {
      if (surrogate == null && has("is_deleted")) {
        lose("its deleted rows would go");
      }
      drop(Target.IS_DELETED);
    }
  }

  private void fit(Column wanted) {
    String name = wanted.name();
    Column column = present.get(name);
    boolean own = Column.named(target.columns(), name).isEmpty();
    if (column == null) {
      step("add column " + name, ddl.addColumn(wanted));
      if (!own) {
        added.add(name);
      }
      return;
    } else if (!own && !Lists.transform(mark.columns(), this::renamed).contains(name)) {
      resumed.add(name);
    }
    if (column.equals(session.catalog().listed(wanted))) {
      return;
    }
    String what = "change " + name + " from " + column.fullType() + " to " + wanted.fullType();
    Optional<Sql> conversion =
        Widening.holds(column, wanted) || (!emptied && mark.keepDeleted())
            ? new Conversion(session, table).of(column.renamed(storedName(name)), wanted)
            : Optional.empty();
    if (conversion.isPresent()) {
      columnStep(name, what, conversion.get());
    } else {
      boolean key = target.key().contains(name);
      if (mark.keepDeleted()
          && ((key && mark.surrogate() != null)
              || has("is_deleted")
              || (target.history().contains(name) && !mark.history().isEmpty()))) {
        lose(
            "the stored values of "
                + name
                + " do not fit the type "
                + wanted.type()
                + ", and a cast to text in the select would keep them");
      } else if (key) {
        empty();
      }
      columnStep(name, what, alter.reset(wanted));
    }
  }

  /** A column's name until the steps are taken. */
  private String storedName(String name) {
    return Iterables.getFirst(Maps.filterValues(renames, name::equals).keySet(), name);
  }

  /** Whether some member's versions differ in a column. */
  private boolean varies(String column) {
    return present.containsKey(column)
        && session.finds(
            Sql.of(
                "SELECT true FROM ${table} GROUP BY ${key} HAVING count(DISTINCT ${value}) > 1"
                    + " LIMIT 1",
                table,
                Sql.names(mark.key()),
                session.dialect().text(List.of(Sql.name(storedName(column))))));
  }

  private boolean has(String rows) {
    return session.finds(
        Sql.of("SELECT true FROM ${table} WHERE ${rows} LIMIT 1", table, new Sql(rows)));
  }

  private void lose(String what) {
    if (discard) {
      empty();
    } else {
      refusals.add(
          Problem.setup(
              "This edit of " + target.name() + " would lose history: " + what,
              target.name(),
              "Take the edit back, or allow the loss with: starfeed reload "
                  + target.name()
                  + " --discard-history"));
    }
  }

  private void empty() {
    if (!emptied) {
      steps.add(
          0,
          new Step(
              target.name(), "load its rows anew", List.of(Sql.of("DELETE FROM ${table}", table))));
    }
    emptied = true;
  }

  private void drop(String... columns) {
    Stream.of(columns)
        .filter(column -> present.remove(column) != null)
        .forEach(column -> columnStep(column, "drop column " + column, alter.drop(column)));
  }

  /** A step that no view of the column allows. That is said before anything is copied. */
  private void columnStep(String column, String what, Sql statement) {
    step(what, statement);
    session
        .catalog()
        .viewsOf(table, storedName(column))
        .forEach(
            view ->
                refusals.add(Iterables.getLast(steps).blocked("the view " + view + " reads it")));
  }

  private void step(String what, Sql... statements) {
    steps.add(new Step(target.name(), what, List.of(statements)));
  }
}

package dev.starfeed.loader.migrate;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.model.TargetSpec;
import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.ddl.statement.Alter;
import dev.starfeed.ddl.statement.TargetTable;
import dev.starfeed.loader.warehouse.Catalog;
import dev.starfeed.loader.warehouse.Session;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The steps from the table that the warehouse has to the one that a target needs. */
final class TargetChange {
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
  final List<String> losses = new ArrayList<>();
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
    this.alter = new Alter(table);
    this.ddl = new TargetTable(layout, target);
    new Catalog(session).columns(table).forEach(column -> present.put(column.name(), column));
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
    Set<String> tables = target.origins().stream().map(TargetChange::tableOf).collect(toSet());
    for (int i = 0; i < mark.origins().size(); i++) {
      String origin = mark.origins().get(i);
      String name = mark.columns().get(i);
      int now = target.origins().indexOf(origin);
      if (now >= 0 && !target.columns().get(now).name().equals(name)) {
        renames.put(name, target.columns().get(now).name());
      } else if (now < 0
          && tables.contains(tableOf(origin))
          && !mark.keepDeleted()
          && present.remove(name) != null) {
        step("drop column " + name + ", as the source has", alter.drop(name));
      }
    }
    String surrogate = mark.surrogate();
    if (surrogate != null && target.dimension() && !surrogate.equals(target.surrogate())) {
      renames.put(surrogate, target.surrogateKey());
    }
    renames.keySet().retainAll(present.keySet());
    for (String wanted : List.copyOf(renames.values())) {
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

  private static String tableOf(String origin) {
    return origin.substring(0, origin.indexOf('.'));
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
            .filter(
                column ->
                    !target.history().contains(column)
                        && (!target.versioned()
                            || Column.named(target.columns(), column).isPresent()))
            .filter(column -> !target.key().contains(column) || !target.versioned())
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
    if (column.equals(wanted)) {
      return;
    }
    String what = "change " + name + " from " + column.fullType() + " to " + wanted.fullType();
    if (Widening.holds(column, wanted)) {
      step(what, alter.widen(wanted));
    } else if (!emptied && mark.keepDeleted() && convertible(column, wanted)) {
      step(what, alter.convert(wanted));
    } else {
      boolean key = target.key().contains(name);
      if (mark.keepDeleted()
          && ((key && mark.surrogate() != null)
              || has("is_deleted")
              || (target.history().contains(name) && !mark.history().isEmpty()))) {
        lose("the stored values of " + name + " do not fit the type " + wanted.type());
      } else if (key) {
        empty();
      }
      step(what, alter.reset(wanted));
    }
  }

  private boolean convertible(Column column, Column wanted) {
    String stored =
        renames.entrySet().stream()
            .filter(rename -> rename.getValue().equals(column.name()))
            .map(Map.Entry::getKey)
            .findFirst()
            .orElse(column.name());
    return session.succeeds(alter.requireLossless(wanted.renamed(stored)));
  }

  private boolean has(String rows) {
    return session.finds(
        Sql.of("SELECT true FROM ${table} WHERE ${rows} LIMIT 1", table, new Sql(rows)));
  }

  private void lose(String what) {
    if (!discard) {
      losses.add(what);
    }
    empty();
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
        .forEach(column -> step("drop column " + column, alter.drop(column)));
  }

  private void step(String what, Sql... statements) {
    steps.add(new Step(target.name(), what, List.of(statements)));
  }
}

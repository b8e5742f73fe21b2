package dev.starfeed.staging.postgres.catalog;

import dev.starfeed.ddl.source.Capture;
import dev.starfeed.ddl.source.SourceColumn;
import dev.starfeed.ddl.source.SourceTable;
import dev.starfeed.ddl.source.TableName;
import dev.starfeed.staging.change.Route;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the captured columns in the log's rows. The log names columns as they were called when the
 * row was written, which may be as in the capture, as today, or neither.
 */
public final class Layouts {
  /** Reads families as they are now. */
  public interface Today {
    Map<Long, Family> families(Collection<Long> roots);
  }

  /**
   * Where a relation's rows go.
   *
   * @param unreadable the tables that they may belong to, but cannot be read for
   */
  public record Layout(List<Route> routes, List<TableName> unreadable) {}

  private final List<Capture> captures;
  private final Today today;
  private final Map<Long, Family> partedTables = new HashMap<>();

  public Layouts(List<Capture> captures, Today today) {
    this.captures = captures;
    this.today = today;
  }

  /** Whether a table has its described name today. */
  public boolean keepsItsName(Capture capture) {
    Family family = today.families(List.of(capture.table().id())).get(capture.table().id());
    return family != null
        && family.root().schema().equals(capture.name().schema())
        && family.root().name().equals(capture.name().name());
  }

  public Layout of(long relation, List<String> names) {
    List<Route> routes = new ArrayList<>();
    List<TableName> unreadable = new ArrayList<>();
    for (int index = 0; index < captures.size(); index++) {
      Capture capture = captures.get(index);
      SourceTable table = capture.table();
      boolean known = Marks.in(capture).knows(relation);
      if (!known && !table.inParts()) {
        continue;
      }
      if (known && names.equals(loggedNames(table)) && relation == table.id()) {
        routes.add(new Route(index, ColumnMatch.byName(capture, null, names), relation));
        continue;
      }
      if (!known && isAnotherCapture(relation, table)) {
        continue;
      }
      Family family = family(table, relation, names);
      Relation member = family == null ? null : family.members().get(relation);
      if (family != null && member != null) {
        int[] fields = ColumnMatch.byPlace(capture, family.root(), member, names);
        if (fields == null) {
          unreadable.add(capture.name());
        } else {
          routes.add(new Route(index, fields, relation));
        }
      } else if (known) {
        Relation root = family == null ? null : family.root();
        routes.add(new Route(index, ColumnMatch.byName(capture, root, names), relation));
      } else if (mayHaveBeenPart(relation, names, table)
          && today.families(List.of(relation)).isEmpty()) {
        unreadable.add(capture.name());
      }
    }
    return new Layout(List.copyOf(routes), List.copyOf(unreadable));
  }

  /**
   * Whether it is known from a capture that shares no member with this one. Should it have been
   * attached here since, the catalog shows that, and it saves a look at every parted table.
   */
  private boolean isAnotherCapture(long relation, SourceTable table) {
    Family family = partedTables.get(table.id());
    return family != null
        && !family.members().containsKey(relation)
        && captures.stream()
            .anyMatch(other -> other.table().inParts() && Marks.in(other).knows(relation));
  }

  /**
   * Of a relation that may be gone. A part has all of its table's columns, but the names of one
   * that no capture knows may have changed since the table was described.
   */
  private boolean mayHaveBeenPart(long relation, List<String> names, SourceTable table) {
    return captures.stream().anyMatch(other -> Marks.in(other).knows(relation))
        ? names.containsAll(loggedNames(table))
        : !Collections.disjoint(names, loggedNames(table));
  }

  /** A family of many partitions is read again only if the last reading does not fit. */
  private @Nullable Family family(SourceTable table, long relation, List<String> names) {
    Family family = partedTables.get(table.id());
    Relation member = family == null ? null : family.members().get(relation);
    if (member == null || !names.equals(loggedNames(member))) {
      family = today.families(List.of(table.id())).get(table.id());
      if (family != null && table.inParts()) {
        partedTables.put(table.id(), family);
      }
    }
    return family;
  }

  private static List<String> loggedNames(SourceTable table) {
    return table.columns().stream()
        .filter(column -> column.generated() == null)
        .map(SourceColumn::name)
        .toList();
  }

  private static List<String> loggedNames(Relation table) {
    return table.live().filter(column -> !column.generated()).map(Attribute::name).toList();
  }
}

package dev.starfeed.staging.postgres.catalog;

import static java.util.stream.Collectors.toSet;

import dev.starfeed.ddl.source.Capture;
import dev.starfeed.ddl.source.SourceColumn;
import dev.starfeed.ddl.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Compares a captured table with a later view of it, for changes that the log does not carry. */
public final class Drift {
  private final Capture capture;
  private final Family family;
  private final Marks marks;

  public Drift(Capture capture, Family family) {
    this.capture = capture;
    this.family = family;
    this.marks = Marks.in(capture);
  }

  /** Why the table must be copied again, if it must. */
  public Optional<String> reason(Connection connection, String publication) throws SQLException {
    if (!keepsItsParts()) {
      return Optional.of("a partition or child was detached or dropped, or it gained its first");
    }
    if (!keepsItsIdentity()) {
      return Optional.of("its replica identity changed");
    }
    if (family.parts().stream().anyMatch(part -> !part.logged() || part.foreign())) {
      return Optional.of("its changes are not all logged");
    }
    if (family.members().values().stream().anyMatch(table -> marks.relisted(table, publication))) {
      return Optional.of("its place in the publication changed");
    }
    for (Relation table : family.toPublish()) {
      // Nothing has been missed of a part that is still empty.
      if (!marks.listed(table, publication)
          && (table.parent() == 0
              ? !table.publications().containsKey(publication)
              : holdsRows(connection, table))) {
        return Optional.of(table + " was not published");
      }
    }
    for (Relation part : family.parts()) {
      if (joinedLater(part) && holdsRows(connection, part)) {
        return Optional.of(part + " was attached");
      }
      if (marks.rewritten(part)
          && family.root().live().noneMatch(marks::altered)
          && !part.publications().containsKey(publication)
          && wasAlteredWhole(connection, part)) {
        return Optional.of(part + " was rewritten, and may have been unlogged for a while");
      }
    }
    return capture.columns().stream()
        .filter(this::changedUnseen)
        .findFirst()
        .map(column -> "its column " + column.name() + " was dropped, rewritten or filled in");
  }

  /** Whether a copy of the table as it is in this view has the rows that the capture expects. */
  public boolean fitsCapture() {
    return keepsItsParts()
        && keepsItsIdentity()
        && capture.columns().stream()
            .allMatch(
                column ->
                    family
                        .root()
                        .attribute(column.number())
                        .filter(now -> isAsDescribed(column, now))
                        .isPresent());
  }

  private boolean isAsDescribed(SourceColumn column, Attribute now) {
    return now.name().equals(column.name())
        && (capture.table().column(column.number()).isEmpty() || !marks.altered(now));
  }

  private boolean keepsItsParts() {
    return family.inParts() == capture.table().inParts()
        && marks
            .members()
            .map(family.members()::get)
            .allMatch(member -> member != null && !marks.reattached(member));
  }

  private boolean keepsItsIdentity() {
    Set<Integer> then =
        capture.table().columns().stream()
            .filter(column -> capture.table().identity().contains(column.name()))
            .map(SourceColumn::number)
            .collect(toSet());
    List<String> identity = family.identity();
    Set<Integer> now =
        family
            .root()
            .live()
            .filter(column -> identity.contains(column.name()))
            .map(Attribute::number)
            .collect(toSet());
    return then.equals(now);
  }

  /** Whether it, or a table above it, had a life of its own before it joined the family. */
  private boolean joinedLater(Relation member) {
    if (marks.knows(member.oid())) {
      return false;
    }
    Relation parent = family.members().get(member.parent());
    return !member.bornAttached() || parent == null || joinedLater(parent);
  }

  private static boolean holdsRows(Connection connection, Relation part) throws SQLException {
    return Queries.one(
        connection, "SELECT pg_relation_size(?::oid) > 0", row -> row.getBoolean(1), part.oid());
  }

  /**
   * A partition that is published only through its root can be set unlogged and back. That stamps
   * every row with the transaction that made the new file, which VACUUM FULL and CLUSTER do not.
   */
  private static boolean wasAlteredWhole(Connection connection, Relation part) throws SQLException {
    if (!part.access().reads() || !part.access().usesSchema() || part.access().rowsHidden()) {
      return true;
    }
    return Queries.one(
        connection,
        Sql.of(
                """
                SELECT EXISTS (
                  SELECT FROM (SELECT xmin AS writer FROM ONLY ${part} LIMIT 10000) sample, pg_class c
                  WHERE writer = c.xmin AND c.oid IN (SELECT ${oid}::oid UNION SELECT indexrelid FROM pg_index WHERE indrelid = ${oid}::oid))
                """,
                part.sql(),
                Sql.number(part.oid()))
            .text(),
        row -> row.getBoolean(1));
  }

  private boolean changedUnseen(SourceColumn captured) {
    Attribute column = family.root().attribute(captured.number()).orElse(null);
    if (column == null) {
      return true;
    }
    boolean rewritten = family.parts().stream().anyMatch(marks::rewritten);
    SourceColumn known = capture.table().column(captured.number()).orElse(null);
    if (known != null) {
      return (rewritten && marks.altered(column))
          || column.generated() != (known.generated() != null);
    }
    // The log cannot tell a new column from one of the same name that was dropped before it came.
    boolean mistakable =
        family.root().attributes().stream().filter(Attribute::dropped).anyMatch(marks::altered);
    // A constant default is noted in the catalog; any other is written into a new file.
    return rewritten
        || mistakable
        || column.generated()
        || family.parts().stream()
            .flatMap(part -> part.attribute(column.name()).stream())
            .anyMatch(Attribute::filledIn);
  }
}

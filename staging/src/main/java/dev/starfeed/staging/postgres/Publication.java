package dev.starfeed.staging.postgres;

import static dev.starfeed.staging.postgres.catalog.Queries.execute;
import static dev.starfeed.staging.postgres.catalog.Queries.list;
import static java.util.stream.Collectors.toSet;

import dev.starfeed.ddl.problem.ProblemException;
import dev.starfeed.ddl.source.TableName;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.staging.postgres.catalog.Catalog;
import dev.starfeed.staging.postgres.catalog.Family;
import dev.starfeed.staging.postgres.catalog.Relation;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A subscription's publication: every change of the listed tables, under each part's own name. */
record Publication(String name, String where) {
  private static final String BEGIN = "BEGIN; SET LOCAL lock_timeout = '5s'";
  private static final Sql OPTIONS =
      Sql.of("(publish = 'insert, update, delete, truncate', publish_via_partition_root = false)");

  /** An entry is plain if it has no row filter and no column list. */
  private record Entry(long oid, Sql table, boolean plain) {}

  /** Whether it exists, and publishes every kind of change in the way that the readers expect. */
  boolean isSound(Connection connection) throws SQLException {
    return soundness(connection).orElse(false);
  }

  /** The listed tables of which it leaves out some rows or columns. */
  Set<Long> filtered(Connection connection) throws SQLException {
    return entries(connection).stream()
        .filter(entry -> !entry.plain())
        .map(Entry::oid)
        .collect(toSet());
  }

  /** Makes it list these tables and no others. */
  void set(Connection connection, List<TableName> tables) throws SQLException {
    unpublishUnsafe(connection);
    execute(connection, BEGIN);
    Map<Long, Relation> wanted = new LinkedHashMap<>();
    for (Family family : publishable(connection, tables)) {
      family.toPublish().forEach(table -> wanted.put(table.oid(), table));
    }
    Sql publication = Sql.name(name);
    List<Sql> statements = new ArrayList<>();
    Optional<Boolean> sound = soundness(connection);
    if (sound.isEmpty()) {
      statements.add(Sql.of("CREATE PUBLICATION ${name} WITH ${options}", publication, OPTIONS));
    }
    for (Entry entry : entries(connection)) {
      if (!entry.plain() || wanted.remove(entry.oid()) == null) {
        statements.add(unlisting(entry.table()));
      }
    }
    if (!sound.orElse(true)) {
      statements.add(Sql.of("ALTER PUBLICATION ${name} SET ${options}", publication, OPTIONS));
    }
    for (Relation table : wanted.values()) {
      statements.add(
          Sql.of("ALTER PUBLICATION ${name} ADD TABLE ONLY ${table}", publication, table.sql()));
    }
    if (!statements.isEmpty()) {
      execute(connection, Sql.join(";\n", statements).text());
      // Once more, now that the tables are locked: a key may have been dropped meanwhile.
      publishable(connection, tables);
    }
    execute(connection, "COMMIT");
  }

  void drop(Connection connection) throws SQLException {
    execute(connection, "DROP PUBLICATION IF EXISTS " + Sql.name(name));
  }

  /** A listed table that has lost its replica identity cannot be updated until it is let go. */
  void unpublishUnsafe(Connection connection) throws SQLException {
    TableChecks checks = new TableChecks(connection, where);
    List<Sql> statements =
        Catalog.byOid(connection, entries(connection).stream().map(Entry::oid).toList())
            .values()
            .stream()
            .filter(checks::listingBreaksWrites)
            .map(family -> unlisting(family.root().sql()))
            .toList();
    if (!statements.isEmpty()) {
      execute(connection, BEGIN + "; " + Sql.join("; ", statements) + "; COMMIT");
    }
  }

  private Sql unlisting(Sql table) {
    return Sql.of("ALTER PUBLICATION ${name} DROP TABLE ONLY ${table}", Sql.name(name), table);
  }

  private Collection<Family> publishable(Connection connection, List<TableName> tables)
      throws SQLException {
    Collection<Family> families = Catalog.named(connection, tables).values();
    TableChecks checks = new TableChecks(connection, where);
    ProblemException.throwIfAny(
        families.stream().flatMap(family -> checks.logging(family).stream()).distinct().toList());
    return families;
  }

  private Optional<Boolean> soundness(Connection connection) throws SQLException {
    return list(
            connection,
            """
            SELECT pubinsert AND pubupdate AND pubdelete AND pubtruncate AND NOT pubviaroot
            FROM pg_publication WHERE pubname = ?\
            """,
            row -> row.getBoolean(1),
            name)
        .stream()
        .findFirst();
  }

  private List<Entry> entries(Connection connection) throws SQLException {
    // Through JSON, because servers before version 15 have neither column.
    return list(
        connection,
        """
        SELECT c.oid, nspname, relname,
          to_jsonb(r) ->> 'prqual' IS NULL AND to_jsonb(r) ->> 'prattrs' IS NULL
        FROM pg_publication p JOIN pg_publication_rel r ON prpubid = p.oid
        JOIN pg_class c ON c.oid = prrelid JOIN pg_namespace n ON n.oid = relnamespace
        WHERE pubname = ?\
        """,
        row ->
            new Entry(
                row.getLong(1), Sql.name(row.getString(2), row.getString(3)), row.getBoolean(4)),
        name);
  }
}

package dev.starfeed.loader.init;

import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.staging.mysql.MysqlSource.Cascades;
import dev.starfeed.staging.mysql.TableChecks;
import dev.starfeed.staging.mysql.catalog.ForeignKey;
import dev.starfeed.staging.mysql.catalog.MysqlCatalog;
import dev.starfeed.staging.mysql.catalog.MysqlColumn;
import dev.starfeed.staging.mysql.catalog.MysqlTable;
import dev.starfeed.staging.mysql.catalog.QualifiedName;
import dev.starfeed.staging.mysql.server.MysqlUrl;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Reads the tables and foreign keys of a MySQL or MariaDB database. */
final class MysqlTables {
  private MysqlTables() {}

  static Findings read(MysqlUrl url) {
    try (Connection session = url.connect()) {
      List<QualifiedName> names =
          MysqlCatalog.relations(session, "").stream()
              .filter(relation -> relation.visible() && relation.unreadableKind() == null)
              .map(relation -> QualifiedName.of(relation.name()))
              .toList();
      List<Table> tables = new ArrayList<>();
      boolean cascading = false;
      boolean linkedByText = false;
      for (MysqlTable table : MysqlCatalog.tables(session, names).values()) {
        List<Problem> obstacles = TableChecks.ofWhole(session, table, Cascades.COPY, url.where());
        List<ForeignKey> keys =
            obstacles.isEmpty() ? ForeignKey.of(session, table.name()) : List.of();
        cascading |= keys.stream().anyMatch(key -> ForeignKey.writes(key.onDelete()));
        linkedByText |=
            keys.stream()
                .flatMap(key -> key.columns().stream())
                .flatMap(column -> table.column(column).stream())
                .anyMatch(column -> column.family() == MysqlColumn.Family.TEXT);
        List<Table.ForeignKey> links =
            keys.stream()
                .map(
                    key ->
                        new Table.ForeignKey(
                            key.columns(), names.indexOf(key.parent()), key.parentColumns()))
                .toList();
        tables.add(
            new Table(
                names.indexOf(table.name()),
                table.name().table(),
                Sql.name(table.name().table()).text(),
                table.columns().stream().map(MysqlTables::column).toList(),
                table.identity(),
                links,
                obstacles.isEmpty()
                    ? null
                    : obstacles.get(0).what() + ". " + obstacles.get(0).remedy()));
      }
      return new Findings(
          url.toString(), url.database(), settings(cascading, linkedByText), tables);
    } catch (SQLException e) {
      throw url.explain(e);
    }
  }

  private static List<String> settings(boolean cascading, boolean linkedByText) {
    List<String> lines = new ArrayList<>(List.of("type: mysql"));
    if (cascading) {
      lines.add("# The binlog lacks what ON DELETE CASCADE and SET NULL do, so each such delete");
      lines.add("# has the tables that it reaches copied again.");
      lines.add("cascades: copy");
    }
    if (linkedByText) {
      lines.add(
          "# Some foreign keys are text. The source may match 'no' with 'NO', and the warehouse");
      lines.add("# does not: where spellings differ, select and join both sides with lower().");
    }
    return lines;
  }

  private static Table.Column column(MysqlColumn column) {
    String name = column.name();
    return new Table.Column(
        name,
        name.matches("[a-z_][a-z0-9_]*") ? name : Sql.name(name).text(),
        switch (column.family()) {
          case DATE, TIMESTAMP -> "timestamp";
          // Short ones are mostly keys and hashes.
          case BYTES -> column.length() > 0 && column.length() <= 32 ? "binary" : "bytea";
          default -> column.baseType();
        });
  }
}

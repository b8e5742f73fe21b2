package dev.starfeed.staging.mysql.layout;

import dev.starfeed.staging.mysql.catalog.MysqlColumn;
import dev.starfeed.staging.mysql.catalog.MysqlTable;
import dev.starfeed.staging.mysql.catalog.QualifiedName;
import java.util.List;
import java.util.Optional;

/**
 * What a table's rows in the binlog are made of. The binlog itself names no columns.
 *
 * @param hashKeys how many hidden columns follow
 */
public record Layout(QualifiedName table, List<MysqlColumn> columns, int hashKeys) {
  public static Layout of(MysqlTable table) {
    return new Layout(table.name(), table.columns(), table.hashKeys());
  }

  public Optional<MysqlColumn> column(String name) {
    return columns.stream().filter(column -> column.name().equalsIgnoreCase(name)).findFirst();
  }
}

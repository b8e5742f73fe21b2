package dev.starfeed.ddl.plan;

import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.sql.Sql;
import java.util.List;
import java.util.stream.Stream;

/**
 * A temporary table that holds one step of one batch. A crash empties it along with the batch's
 * transaction, so it needs no log.
 *
 * @param indexes each as it follows the table's name in {@code CREATE INDEX}
 */
public record WorkTable(String purpose, List<Column> columns, List<Sql> indexes) {
  public Sql name() {
    return Sql.name(Sql.fitted(Layout.PREFIX + purpose));
  }

  public List<Sql> create() {
    Sql table =
        Sql.of(
            "CREATE TEMPORARY TABLE ${table} (${columns})",
            name(),
            Sql.list(columns, Column::definition));
    return Stream.concat(
            Stream.of(table),
            indexes.stream()
                .map(index -> Sql.of("CREATE INDEX ON ${table} ${index}", name(), index)))
        .toList();
  }
}

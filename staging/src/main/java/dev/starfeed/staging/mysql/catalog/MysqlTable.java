package dev.starfeed.staging.mysql.catalog;

import com.google.common.hash.Hashing;
import dev.starfeed.ddl.source.SourceColumn;
import dev.starfeed.ddl.source.SourceTable;
import dev.starfeed.ddl.source.TableName;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A table or a view as the catalog has it.
 *
 * @param kind such as {@code BASE TABLE} or {@code VIEW}
 * @param identity the primary key, else a unique key whose columns cannot be NULL, else empty
 * @param hashKeys how many hidden columns MariaDB has added for unique keys on long values
 */
public record MysqlTable(
    QualifiedName name,
    String kind,
    String engine,
    List<MysqlColumn> columns,
    List<String> primaryKey,
    List<String> identity,
    int hashKeys,
    long estimatedRows) {

  public Optional<MysqlColumn> column(String name) {
    return columns.stream().filter(column -> column.name().equals(name)).findFirst();
  }

  /** In PostgreSQL's types, with the columns numbered from 1 and an id made of the name. */
  public SourceTable describe(String source) {
    return new SourceTable(
        new TableName(source, name.database(), name.table()),
        Hashing.farmHashFingerprint64().hashString(name.quoted(), StandardCharsets.UTF_8).asLong()
            >>> 1,
        IntStream.range(0, columns.size())
            .mapToObj(
                i ->
                    new SourceColumn(
                        i + 1, columns.get(i).name(), columns.get(i).warehouseType(), null))
            .toList(),
        primaryKey,
        identity,
        false,
        Map.of());
  }
}

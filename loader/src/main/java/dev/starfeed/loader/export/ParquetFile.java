package dev.starfeed.loader.export;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.starfeed.loader.warehouse.ResultColumn;
import dev.starfeed.loader.warehouse.ResultRows;
import dev.starfeed.staging.duckdb.DuckDb;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/**
 * Parquet, written by DuckDB. A type that Parquet lacks is stored as its text, and the file's
 * metadata has every column's type in PostgreSQL, from which a load restores it.
 */
final class ParquetFile {
  private static final int MAX_DECIMAL = 38;
  private static final long GROUP_BYTES = 32 << 20;
  private static final long MAX_GROUP_ROWS = 122_880;

  /** What DuckDB takes in memory for a value, apart from its characters. */
  private static final int VALUE_BYTES = 16;

  private final List<ResultColumn> columns;
  private final List<Digits> digits;
  private long count;
  private long bytes;

  private ParquetFile(List<ResultColumn> columns) {
    this.columns = columns;
    this.digits = Stream.generate(Digits::new).limit(columns.size()).toList();
  }

  static long write(ResultRows rows, Path file) throws SQLException, IOException {
    ParquetFile parquet = new ParquetFile(rows.distinctColumns());
    try (DuckDb duck = DuckDb.open();
        Statement statement = duck.connection().createStatement()) {
      statement.execute(
          "CREATE TABLE texts (%s)"
              .formatted(
                  String.join(
                      ", ",
                      IntStream.range(0, parquet.columns.size())
                          .mapToObj(index -> "c" + index + " VARCHAR")
                          .toList())));
      parquet.stage(rows, duck.connection().unwrap(DuckDBConnection.class));
      statement.execute(parquet.copyTo(file));
    }
    return parquet.count;
  }

  private void stage(ResultRows rows, DuckDBConnection duck) throws SQLException {
    try (DuckDBAppender texts = duck.createAppender("texts")) {
      for (; rows.next(); count++) {
        texts.beginRow();
        for (int index = 0; index < columns.size(); index++) {
          String value = rows.text(index);
          texts.append(value);
          bytes += VALUE_BYTES + (value == null ? 0 : value.length());
          if (columns.get(index).isNumeric()) {
            digits.get(index).see(value);
          }
        }
        texts.endRow();
      }
      // Closing alone would not report a failure.
      texts.flush();
    }
  }

  private String copyTo(Path file) {
    ObjectNode types = JsonNodeFactory.instance.objectNode();
    List<String> values = new ArrayList<>();
    for (ResultColumn column : columns) {
      types.put(column.name(), column.type());
      values.add(value(values.size()) + " AS " + quoted('"', column.name()));
    }
    return """
    COPY (SELECT %s FROM texts) TO %s
    (FORMAT parquet, USE_TMP_FILE false, ROW_GROUP_SIZE %s, KV_METADATA {'starfeed.types': %s})
    """
        .formatted(
            String.join(", ", values),
            quoted('\'', file.toString()),
            Math.max(1, Math.min(MAX_GROUP_ROWS, GROUP_BYTES / (1 + bytes / (count + 1)))),
            quoted('\'', types.toString()));
  }

  private static String quoted(char quote, String text) {
    return quote + text.replace("" + quote, "" + quote + quote) + quote;
  }

  private String value(int index) {
    String text = "texts.c" + index;
    String base = columns.get(index).base();
    return switch (base) {
      case "boolean", "smallint", "integer", "bigint", "real", "double precision", "uuid" ->
          "CAST(%s AS %s)".formatted(text, base);
      case "time without time zone" -> "CAST(%s AS time)".formatted(text);
      case "date", "timestamp without time zone", "timestamp with time zone" ->
          """
          CAST(CASE WHEN suffix(%1$s, ' BC') THEN regexp_replace(%1$s, '^(\\S+)(.*) BC$', '\\1 (BC)\\2') ELSE %1$s END AS %2$s)\
          """
              .formatted(text, base);
      case "bytea" -> "unhex(substr(%s, 3))".formatted(text);
      case "numeric" -> decimal(text, columns.get(index), digits.get(index));
      default -> text;
    };
  }

  private static String decimal(String text, ResultColumn column, Digits seen) {
    if (column.precision() > 0 && column.precision() <= MAX_DECIMAL && seen.finite()) {
      return "CAST(%s AS DECIMAL%s)".formatted(text, column.size());
    }
    return seen.fitDecimal(MAX_DECIMAL)
        ? "CAST(%s AS DECIMAL(%s,%s))".formatted(text, MAX_DECIMAL, seen.scale())
        : text;
  }
}

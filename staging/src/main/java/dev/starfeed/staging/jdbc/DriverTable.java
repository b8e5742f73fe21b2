package dev.starfeed.staging.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.source.SourceColumn;
import dev.starfeed.ddl.source.SourceType;
import dev.starfeed.staging.poll.CopyWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A table whose values come one at a time from a driver. */
abstract class DriverTable implements Dialect.Table {
  private static final int FETCH_ROWS = 1000;

  /** Takes a column's value from the current row. */
  interface Getter {
    @Nullable Object get(ResultSet row, int index) throws SQLException;
  }

  /**
   * A column.
   *
   * @param name as a select spells it
   * @param sql in the database's SQL
   * @param scale of a numeric whose precision is above 0
   */
  record Field(String name, String sql, ValueType type, int precision, int scale, Getter getter) {
    SourceColumn column() {
      String size = precision > 0 ? "(" + precision + "," + scale + ")" : "";
      return new SourceColumn(0, name, new SourceType.Builtin(type.sql() + size), null);
    }

    /** The same column, of the type that the pipeline file gives it, if it does. */
    Field retyped(Map<String, ValueType> types) {
      return types.entrySet().stream()
          .filter(chosen -> chosen.getKey().equalsIgnoreCase(name))
          .map(chosen -> new Field(name, sql, chosen.getValue(), 0, 0, getter))
          .findFirst()
          .orElse(this);
    }

    String spell(Object value) {
      // SQLite keeps decimals as doubles, in which 0.1 + 0.2 has 17 digits.
      String text =
          type.spell(
              precision > 0 && value instanceof Double real ? ValueType.asTyped(real) : value);
      if (precision == 0 || text.equals("NaN")) {
        return text;
      }
      BigDecimal number = new BigDecimal(text).setScale(scale, RoundingMode.UNNECESSARY);
      if (number.precision() > precision) {
        throw new ArithmeticException();
      }
      return number.toPlainString();
    }
  }

  private final Connection connection;
  private final String sql;
  private final Map<String, Field> fields;
  private final List<String> primaryKey;
  private final String where;

  DriverTable(
      Connection connection,
      String sql,
      List<Field> fields,
      List<String> primaryKey,
      String where) {
    this.connection = connection;
    this.sql = sql;
    this.fields = Maps.uniqueIndex(fields, Field::name);
    this.primaryKey = primaryKey;
    this.where = where;
  }

  /** A condition with one parameter. */
  abstract String condition(Floor floor);

  abstract Object parameter(Floor floor);

  @Override
  public List<SourceColumn> columns() {
    return fields.values().stream().map(Field::column).toList();
  }

  @Override
  public List<String> primaryKey() {
    return primaryKey;
  }

  @Override
  public String sql() {
    return sql;
  }

  @Override
  public String sql(String column) {
    return field(column).sql();
  }

  private Field field(String column) {
    return requireNonNull(fields.get(column));
  }

  @Override
  public long copy(List<String> columns, @Nullable Floor floor, OutputStream out)
      throws SQLException, IOException {
    List<Field> read = List.copyOf(Lists.transform(columns, this::field));
    String query =
        "SELECT "
            + (read.isEmpty() ? "1" : read.stream().map(Field::sql).collect(joining(", ")))
            + " FROM "
            + sql
            + (floor == null ? "" : " WHERE " + condition(floor));
    try (PreparedStatement statement = connection.prepareStatement(query)) {
      statement.setFetchSize(FETCH_ROWS);
      if (floor != null) {
        statement.setObject(1, parameter(floor));
      }
      CopyWriter writer = new CopyWriter(out);
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          for (int index = 0; index < read.size(); index++) {
            Object value = read.get(index).getter().get(rows, index + 1);
            writer.value(value == null ? null : spell(read.get(index), value));
          }
          writer.endRow();
        }
      }
      writer.flush();
      return writer.rows();
    }
  }

  private String spell(Field field, Object value) {
    try {
      return field.spell(value);
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      // The cause is left out, as it quotes the value.
      boolean text = field.type() == ValueType.TEXT;
      throw Problem.setup(
              "Column %s of table %s holds %s"
                  .formatted(
                      field.name(),
                      sql,
                      text ? "a NUL character" : "a value that is no " + field.type().word()),
              where,
              "Mend the value, or give the table another type for it: columns: {%s: %s}"
                  .formatted(
                      field.name(), text ? "bytea" : field.precision() > 0 ? "numeric" : "text"))
          .exception();
    }
  }
}

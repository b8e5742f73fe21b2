package dev.starfeed.loader.print;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.PrintWriter;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Prints a query's rows as they arrive, with values as the server spells them. */
public final class Results {
  private static final Set<String> NUMBERS =
      Set.of(
          "int2",
          "int4",
          "int8",
          "smallserial",
          "serial",
          "bigserial",
          "numeric",
          "float4",
          "float8");
  private static final Set<String> NOT_JSON_NUMBERS = Set.of("NaN", "Infinity", "-Infinity");

  private final ResultSet rows;
  private final PrintWriter out;
  private final List<String> names = new ArrayList<>();
  private final List<String> types = new ArrayList<>();
  private long count;

  public Results(ResultSet rows, PrintWriter out) throws SQLException {
    this.rows = rows;
    this.out = out;
    ResultSetMetaData columns = rows.getMetaData();
    for (int column = 1; column <= columns.getColumnCount(); column++) {
      names.add(columns.getColumnLabel(column));
      types.add(columns.getColumnTypeName(column));
    }
  }

  /** Returns how many rows there were. */
  public long printTable() throws SQLException {
    TextTable table =
        new TextTable(
            out,
            names,
            IntStream.range(0, types.size())
                .filter(i -> NUMBERS.contains(types.get(i)))
                .boxed()
                .collect(toSet()));
    while (next()) {
      List<String> cells = new ArrayList<>();
      for (int column = 1; column <= names.size(); column++) {
        cells.add(Objects.toString(rows.getString(column), "NULL"));
      }
      table.add(cells);
    }
    table.flush();
    return count;
  }

  /** Prints one array, with an object on a line for each row. */
  public void printJson() throws SQLException {
    List<String> keys = new ArrayList<>();
    for (String name : names) {
      String key = quoted(name);
      // Parsers keep only one of two equal keys.
      for (int copy = 2; keys.contains(key); copy++) {
        key = quoted(name + "_" + copy);
      }
      keys.add(key);
    }
    out.print('[');
    while (next()) {
      out.print(count == 1 ? "\n{" : ",\n{");
      for (int i = 0; i < keys.size(); i++) {
        out.print(
            (i == 0 ? "" : ", ") + keys.get(i) + ": " + json(types.get(i), rows.getString(i + 1)));
      }
      out.print('}');
    }
    out.println(count == 0 ? "]" : "\n]");
  }

  // Ends early when nobody reads on, as after `| head`.
  private boolean next() throws SQLException {
    if ((count % 1000 == 999 && out.checkError()) || !rows.next()) {
      return false;
    }
    count++;
    return true;
  }

  private static String json(String type, @Nullable String value) {
    if (value == null) {
      return "null";
    }
    return switch (type) {
      case "bool" -> String.valueOf(value.equals("t"));
      case "json", "jsonb" -> value;
      default ->
          NUMBERS.contains(type) && !NOT_JSON_NUMBERS.contains(value) ? value : quoted(value);
    };
  }

  private static String quoted(String text) {
    return '"' + String.valueOf(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }
}

package dev.starfeed.loader.print;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.PrintWriter;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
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
  private final Cursor cursor;
  private final PrintWriter out;
  private final List<String> names = new ArrayList<>();
  private final List<String> types = new ArrayList<>();
  private long count;

  public Results(ResultSet rows, PrintWriter out) throws SQLException {
    this.rows = rows;
    this.cursor = new Cursor(rows);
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
    List<String> keys = keys();
    out.print('[');
    while (next()) {
      out.print(count == 1 ? "\n" : ",\n");
      printObject(keys);
    }
    out.println(count == 0 ? "]" : "\n]");
  }

  /** Prints an object on a line for each row, and returns how many there were. */
  public long printJsonLines() throws SQLException {
    List<String> keys = keys();
    while (next()) {
      printObject(keys);
      out.print('\n');
    }
    return count;
  }

  private List<String> keys() throws SQLException {
    return distinctNames(rows.getMetaData(), Comparator.naturalOrder()).stream()
        .map(Results::quoted)
        .toList();
  }

  /** The columns' names, with a number after any that repeats: readers keep only one of two. */
  public static List<String> distinctNames(ResultSetMetaData columns, Comparator<String> order)
      throws SQLException {
    Set<String> taken = new TreeSet<>(order);
    List<String> distinct = new ArrayList<>();
    for (int column = 1; column <= columns.getColumnCount(); column++) {
      String name = columns.getColumnLabel(column);
      for (int copy = 2; !taken.add(name); copy++) {
        name = columns.getColumnLabel(column) + "_" + copy;
      }
      distinct.add(name);
    }
    return distinct;
  }

  private void printObject(List<String> keys) throws SQLException {
    out.print('{');
    for (int i = 0; i < keys.size(); i++) {
      out.print(
          (i == 0 ? "" : ", ") + keys.get(i) + ": " + json(types.get(i), rows.getString(i + 1)));
    }
    out.print('}');
  }

  // Ends early when nobody reads on, as after `| head`.
  private boolean next() throws SQLException {
    if ((count % 1000 == 999 && out.checkError()) || !cursor.next()) {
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
      // In JSON a bare line end can only be white space.
      case "json", "jsonb" -> value.replace('\n', ' ').replace('\r', ' ');
      default ->
          NUMBERS.contains(type) && !NOT_JSON_NUMBERS.contains(value) ? value : quoted(value);
    };
  }

  private static String quoted(String text) {
    return '"' + String.valueOf(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }
}

package dev.starfeed.it.export;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;

/** Reads exported files through their own drivers. */
public final class Results {
  private Results() {}

  /** Runs one statement, and returns any rows as {@code 1|Oslo|NULL}. */
  public static List<String> of(Connection connection, String sql) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      ResultSet result = statement.execute(sql) ? statement.getResultSet() : null;
      while (result != null && result.next()) {
        StringJoiner row = new StringJoiner("|");
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          row.add(Objects.toString(result.getString(column), "NULL"));
        }
        rows.add(row.toString());
      }
    }
    return rows;
  }
}

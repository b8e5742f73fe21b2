package dev.starfeed.staging.mysql.catalog;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Small queries, and names as MySQL quotes them. */
public final class Queries {
  /** Reads the current row. */
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private Queries() {}

  public static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  public static void execute(Connection session, String sql) throws SQLException {
    try (Statement statement = session.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
    }
  }

  public static <T> List<T> list(
      Connection session, String sql, RowReader<T> reader, Object... parameters)
      throws SQLException {
    try (PreparedStatement statement = session.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      List<T> found = new ArrayList<>();
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          found.add(reader.read(rows));
        }
      }
      return found;
    }
  }

  /** The first column of the first row. */
  public static String text(Connection session, String sql, Object... parameters)
      throws SQLException {
    return list(session, sql, row -> row.getString(1), parameters).get(0);
  }

  public static boolean isMariaDb(Connection session) throws SQLException {
    return session.getMetaData().getDatabaseProductVersion().contains("MariaDB");
  }
}

package dev.starfeed.it.mysql;

import com.google.common.collect.Iterables;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A test's database on MariaDB. Its sessions are in UTC. */
public record MariaDatabase(MariaServer server, String name) implements AutoCloseable {
  /** The {@code mysql://} URL of {@code root}, with the password. */
  public String url() {
    return url("root", server.password());
  }

  public String url(String user, String password) {
    return "mysql://%s:%s@%s:%d/%s".formatted(user, password, server.host(), server.port(), name);
  }

  /** A new session, which takes several statements at once. */
  public Connection connect() throws SQLException {
    return DriverManager.getConnection(
        ("jdbc:mariadb://%s:%d/%s?allowMultiQueries=true&allowPublicKeyRetrieval=true"
                + "&tinyInt1isBit=false&sessionVariables=time_zone='+00:00'")
            .formatted(server.host(), server.port(), name),
        "root",
        server.password());
  }

  /** Runs a script in a new session, and returns its queries' rows, as {@code 1|Oslo|NULL}. */
  public List<String> run(String script) {
    try (Connection connection = connect()) {
      return run(connection, script);
    } catch (SQLException e) {
      throw new AssertionError("In " + name + ": " + e.getMessage(), e);
    }
  }

  public static List<String> run(Connection connection, String script) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      for (boolean query = statement.execute(script.strip());
          query || statement.getUpdateCount() >= 0;
          query = statement.getMoreResults()) {
        ResultSet result = statement.getResultSet();
        while (query && result.next()) {
          List<String> values = new ArrayList<>();
          for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
            values.add(Objects.toString(result.getString(column), "NULL"));
          }
          rows.add(String.join("|", values));
        }
      }
    }
    return rows;
  }

  /** The only row of a query. */
  public String value(String query) {
    return Iterables.getOnlyElement(run(query));
  }

  @Override
  public void close() {
    server.admin().run("SET foreign_key_checks = 0; DROP DATABASE IF EXISTS `" + name + "`");
  }
}

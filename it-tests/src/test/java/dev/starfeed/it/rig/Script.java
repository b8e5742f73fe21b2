package dev.starfeed.it.rig;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.PGConnection;

/** Runs SQL as psql does: statement by statement, each a transaction of its own outside BEGIN. */
public final class Script {
  private static final Pattern TOKEN =
      Pattern.compile(
          """
          --[^\\n]*+ | /\\*.*?\\*/
          | [eE]'(?:[^'\\\\]++|\\\\.|'')*+' | '[^']*+' | "[^"]*+"
          | (?<tag>\\$(?:[A-Za-z_]\\w*+)?\\$).*?\\k<tag>
          | \\w[\\w$]*+ | ^\\\\[^\\n]*+ | \\S
          """,
          Pattern.COMMENTS | Pattern.DOTALL | Pattern.MULTILINE);
  private static final Pattern COPY_IN = Pattern.compile("(?is)COPY\\s.*\\sFROM\\s+stdin\\b.*");

  private Script() {}

  /** Returns the rows of all of the script's queries, as {@code 1|Oslo|t|NULL}. */
  public static List<String> run(Connection connection, String script) throws SQLException {
    List<String> rows = new ArrayList<>();
    Matcher token = TOKEN.matcher(script);
    int start = -1;
    int depth = 0;
    for (int at = 0; token.find(at); ) {
      at = token.end();
      String text = token.group();
      if (text.equals(";") && depth == 0) {
        String statement = start < 0 ? "" : script.substring(start, token.start());
        start = -1;
        if (COPY_IN.matcher(statement).matches()) {
          at = copy(connection, statement, script, at);
        } else {
          execute(connection, statement, rows);
        }
      } else if (!text.startsWith("--") && !text.startsWith("/*") && !text.startsWith("\\")) {
        start = start < 0 ? token.start() : start;
        depth += text.equals("(") ? 1 : text.equals(")") ? -1 : 0;
      }
    }
    if (start >= 0) {
      execute(connection, script.substring(start), rows);
    }
    return rows;
  }

  /** Sends the lines that follow a COPY, and returns where the script goes on. */
  private static int copy(Connection connection, String statement, String script, int at)
      throws SQLException {
    int first = script.indexOf('\n', at) + 1;
    int end = script.indexOf("\n\\.", first - 1) + 1;
    try {
      connection
          .unwrap(PGConnection.class)
          .getCopyAPI()
          .copyIn(
              statement,
              new ByteArrayInputStream(
                  script.substring(first, end).getBytes(StandardCharsets.UTF_8)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return end + 2;
  }

  private static void execute(Connection connection, String sql, List<String> rows)
      throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      if (statement.execute(sql)) {
        ResultSet result = statement.getResultSet();
        while (result.next()) {
          List<String> values = new ArrayList<>();
          for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
            values.add(Objects.toString(result.getString(column), "NULL"));
          }
          rows.add(String.join("|", values));
        }
      }
    }
  }
}

package dev.starfeed.it.mysql;

import com.google.common.base.Splitter;
import dev.starfeed.it.rig.Project;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** The source of a scenario that has {@code [mysql]} steps. */
public final class MysqlSteps implements AutoCloseable {
  private static final String SOURCES = "sources:\n  shop: {type: mysql, url: '${SHOP_URL}'}\n";

  private final MariaDatabase shop;

  public MysqlSteps(MariaServer server, Project project) {
    shop = server.createDatabase("shop");
    project.environment().put("SHOP_URL", shop.url());
  }

  /** A file's name may say that it is for one kind of server alone. */
  public static boolean suits(String file, boolean mysql) {
    return !file.endsWith(mysql ? ".mariadb.case" : ".mysql.case");
  }

  public static boolean suitsTheSharedServer(String file) {
    return suits(file, ServerPrograms.ALWAYS_MYSQL);
  }

  public String pipeline(String text) {
    return text.startsWith("sources:") ? text : SOURCES + text;
  }

  public void run(String script, boolean mayFail) {
    if (mayFail) {
      attempt(script);
    } else {
      shop.run(script);
    }
  }

  /** Goes on after a statement that fails. Each ends its line. */
  private void attempt(String script) {
    try (Connection session = shop.connect()) {
      for (String statement : Splitter.on(";\n").omitEmptyStrings().split(script)) {
        try {
          MariaDatabase.run(session, statement);
        } catch (SQLException e) {
          if (!session.isValid(0)) {
            throw e;
          }
        }
      }
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  public List<String> rows(String query) {
    return shop.run(query);
  }

  @Override
  public void close() {
    shop.close();
  }
}

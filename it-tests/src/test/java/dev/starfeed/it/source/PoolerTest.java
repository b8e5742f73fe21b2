package dev.starfeed.it.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.rig.Database;
import dev.starfeed.it.rig.PgBouncer;
import dev.starfeed.it.rig.Project;
import dev.starfeed.it.rig.Running;
import dev.starfeed.it.rig.Script;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** PgBouncer before the source and before the warehouse. */
class PoolerTest {
  private static final String COPY = "tables:\n  item: {from: item}\n";

  // PgBouncer itself sets the four that it tracks for each client.
  private static final String LEFT_BEHIND =
      """
      SELECT name FROM pg_settings WHERE source = 'session'
        AND name NOT IN ('TimeZone', 'DateStyle', 'application_name', 'client_encoding')
      UNION ALL SELECT statement FROM pg_prepared_statements
      UNION ALL SELECT locktype FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
      """;

  private final Project project = new Project();
  private final Database source = project.source();

  @BeforeEach
  void stock() {
    source.run(
        """
        CREATE TABLE item (id int PRIMARY KEY, wait interval, note text);
        INSERT INTO item VALUES (1, '-1 day -2 hours', 'for init to sample');
        ALTER DATABASE %s SET IntervalStyle = sql_standard
        """
            .formatted(source.name()));
    project.pipeline(COPY);
  }

  @AfterEach
  void close() {
    project.close();
  }

  @Test
  void captureIsRefusedByNameAndLeavesNothing() throws SQLException {
    for (String setting :
        List.of(
            "pool_mode = transaction",
            "pool_mode = statement",
            "pool_mode = session\nserver_reset_query =",
            "pool_mode = transaction\nignore_startup_parameters = replication")) {
      Database pooled = new PgBouncer(project, setting).before(source);
      project.environment().put("SHOP_URL", pooled.url());
      for (List<String> command : List.of(List.of("check"), List.of("run", "--once"))) {
        assertThat(project.run(command.toArray(String[]::new)).exits(2).printed())
            .contains("connection pooler", "PostgreSQL itself");
        assertUntouched(pooled);
      }
    }
    assertThat(source.run("TABLE pg_publication")).isEmpty();
    assertThat(source.slots()).isEmpty();
  }

  @Test
  void whatReadsNoLogWorksInTransactionModeAndLeavesNothing() throws SQLException {
    Database pooled = new PgBouncer(project, "pool_mode = transaction").before(source);
    project.environment().put("SHOP_URL", pooled.url());
    project.run("init", pooled.url(), "-f", "drafted.yaml").succeeds();
    assertUntouched(pooled);
    for (String pipeline :
        List.of(
            "mode: full\n" + COPY,
            "sources:\n  shop: {type: jdbc, url: \"${SHOP_URL}\"}\n" + COPY)) {
      project.pipeline(pipeline);
      source.run("INSERT INTO item SELECT max(id) + 1, '-1 day -2 hours' FROM item");
      for (String command : List.of("check", "plan", "profile item", "run --once", "destroy")) {
        project.run(command.split(" ")).succeeds();
        assertUntouched(pooled);
      }
      assertThat(project.warehouse().value("SELECT count(*) FROM item WHERE wait = '-26 hours'"))
          .isEqualTo(source.value("SELECT count(*) FROM item"));
    }
  }

  @Test
  void aWarehouseThatSharesItsSessionsIsRefusedByNameAndLeftAsItWas() throws SQLException {
    for (String mode : List.of("transaction", "statement")) {
      Database pooled = new PgBouncer(project, "pool_mode = " + mode).before(project.warehouse());
      project.environment().put("WAREHOUSE_URL", pooled.url());
      for (String command : List.of("check", "run --once")) {
        assertThat(project.run(command.split(" ")).exits(2).printed())
            .contains("pooler in " + mode + " mode", "pool_mode = session");
      }
      assertUntouched(pooled);
    }
  }

  @Test
  void aWarehouseWorksInSessionModeAlsoInASessionThatOthersHaveUsed() throws SQLException {
    Database pooled = new PgBouncer(project, "pool_mode = session").before(project.warehouse());
    project.environment().put("WAREHOUSE_URL", pooled.url());
    pooled.run("CREATE TEMP TABLE used AS SELECT 1");
    project.run("check").succeeds();
    project.run("run", "--once").succeeds();
    Running daemon = project.start("run");
    source.run("INSERT INTO item VALUES (2)");
    project.warehouse().await("SELECT count(*) FROM item", "2");
    project.run("reload").succeeds();
    daemon.stop().succeeds();
    assertThat(project.warehouse().sortedRows("SELECT id FROM item")).containsExactly("1", "2");
    assertUntouched(pooled);
  }

  /** The pooler hands out the session that was used last. */
  private static void assertUntouched(Database pooled) throws SQLException {
    URI url = URI.create(pooled.url());
    try (Connection application =
        DriverManager.getConnection(
            "jdbc:postgresql://127.0.0.1:%d/%s?preferQueryMode=simple"
                .formatted(url.getPort(), pooled.name()),
            "postgres",
            url.getUserInfo().split(":", 2)[1])) {
      assertThat(Script.run(application, LEFT_BEHIND)).isEmpty();
    }
  }
}

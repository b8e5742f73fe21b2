package dev.starfeed.it.star;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.rig.Project;
import dev.starfeed.it.rig.Retail;
import dev.starfeed.it.rig.Running;
import dev.starfeed.it.rig.Server;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;

class RetailTest {
  private static final String SALES =
      "SELECT count(*), sum(quantity), sum(quantity * unit_price * (1 - discount)) FROM order_lines"
          + " l JOIN orders o ON o.id = l.order_id";

  @Test
  void aFirstLoadAndAReloadUnderWritesLoseAndDoubleNothing() throws Exception {
    try (Project project = Retail.seeded(Server.shared(), "0.1")) {
      for (List<String> command : List.of(List.of("run", "--once"), List.of("reload"))) {
        Running loading = project.start(command.toArray(String[]::new));
        for (int i = 0; i < 400 && loading.isAlive(); i++) {
          project.source().run("CALL retail_churn(50, %s)".formatted(i / 400.0));
        }
        loading.await().succeeds();
        project.run("run", "--once").succeeds();
        assertThat(
                project
                    .warehouse()
                    .value("SELECT count(*), sum(quantity), sum(amount) FROM fact_sales"))
            .isEqualTo(project.source().value(SALES));
      }
      project.run("verify").succeeds();
    }
  }

  @Test
  void aReaderKeepsItsViewOfTheStarThroughAReload() throws Exception {
    try (Project project = Retail.seeded(Server.shared(), "0.01");
        Connection reader = project.warehouse().connect();
        Statement statement = reader.createStatement()) {
      project.run("run", "--once").succeeds();
      statement.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM dim_customer");
      project.source().run("DELETE FROM order_lines WHERE line_no > 1");
      assertThat(project.run("reload", "--discard-history").succeeds().printed())
          .contains("dim_customer");
      try (ResultSet old =
          statement.executeQuery(
              "SELECT count(*) FROM fact_sales JOIN dim_customer USING (customer_key)")) {
        old.next();
        assertThat(old.getInt(1)).isEqualTo(7_500);
      }
      assertThat(
              project
                  .warehouse()
                  .value("SELECT count(*) FROM fact_sales JOIN dim_customer USING (customer_key)"))
          .isEqualTo("2500");
    }
  }
}

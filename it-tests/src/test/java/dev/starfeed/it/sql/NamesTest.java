package dev.starfeed.it.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.rig.Project;
import dev.starfeed.it.rig.Running;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Names keep their meaning where a scenario cannot show it. */
class NamesTest {
  private static final String STAR =
      """
      tables:
        invoices: {select: "SELECT o.*, name FROM orders o JOIN customers USING (customer_id)", key: [id]}
        revenue: {select: "SELECT name, sum(amount) AS total FROM invoices GROUP BY 1", key: [name]}
      dimensions:
        dim_invoice: {select: "SELECT id, name FROM invoices", key: [id], history: all}
      """;
  private static final String GAINS =
      """
      BEGIN;
      CREATE TABLE invoices (id int PRIMARY KEY, name text, amount int);
      ALTER TABLE orders ADD name text, ADD note text;
      INSERT INTO orders VALUES (2, 1, 5, 'urgent', 'new');
      COMMIT
      """;

  private final Project project = new Project();

  NamesTest() {
    project
        .source()
        .run(
            """
            CREATE TABLE customers (customer_id int PRIMARY KEY, name text);
            CREATE TABLE orders (id int PRIMARY KEY, customer_id int, amount int);
            INSERT INTO customers VALUES (1, 'Ada');
            INSERT INTO orders VALUES (1, 1, 100)
            """);
    project.pipeline(STAR);
  }

  @AfterEach
  void close() {
    project.close();
  }

  private void awaitSameMeaning() {
    project.warehouse().await("SELECT name, note FROM invoices WHERE id = 2", "Ada|new");
    project.warehouse().await("TABLE revenue", "Ada|105");
    assertThat(
            project
                .warehouse()
                .run("SELECT id, name, is_deleted FROM dim_invoice WHERE id > 0 ORDER BY 1"))
        .containsExactly("1|Ada|f", "2|Ada|f");
  }

  @Test
  void underTheDaemon() {
    Running daemon = project.start("run");
    project.warehouse().await("TABLE revenue", "Ada|100");
    project.source().run(GAINS);
    awaitSameMeaning();
    assertThat(daemon.stop().succeeds().err()).doesNotContain("Loading has stopped");
  }

  @Test
  void inAStarThatWasStoredWithoutBindings() {
    project.run("run", "--once").succeeds();
    project.warehouse().run("UPDATE dw_starfeed.pipeline SET star = star::jsonb - 'bindings'");
    project.source().run(GAINS);
    project.run("run", "--once").succeeds();
    awaitSameMeaning();
  }
}

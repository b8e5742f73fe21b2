package dev.starfeed.it.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.rig.Forked;
import dev.starfeed.it.rig.Running;
import dev.starfeed.it.rig.Server;
import dev.starfeed.it.spark.Lengthy;
import dev.starfeed.it.spark.SparkProject;
import dev.starfeed.it.spark.SparkServer;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SparkDaemonTest {
  private final SparkProject project = new SparkProject();

  @BeforeEach
  void open() {
    Shop.in(project);
  }

  @AfterEach
  void close() {
    project.close();
  }

  @Test
  @Lengthy
  void aDaemonTakesAReloadAndShowsItsFigures() throws IOException {
    project.source().run("INSERT INTO orders VALUES ('empty', 1, 5, 0), ('early', 9, 5, 1)");
    project.pipeline(
        Shop.STAR
            + """
            exports:
              orders: {table: fact_orders, path: orders.csv}
            """);
    Running daemon = project.start("run");
    Client client = Shop.following(daemon);
    assertThat(project.run("reload", "fact_orders").exits(3).err())
        .contains("Handed to the daemon");

    client.awaitMetric(3, "starfeed_table_rows", "fact_orders");
    client.awaitMetric(1, "starfeed_inferred_members", "dim_customer");
    client.awaitMetric(1, "starfeed_rejects", "fact_orders");
    assertThat(client.metric("starfeed_leader")).isOne();
    assertThat(client.metric("starfeed_last_success_timestamp_seconds")).isPositive();
    assertThat(Files.readAllLines(project.folder().resolve("orders.csv")))
        .map(line -> line.replaceFirst(",.*", ""))
        .containsExactly("order_id", "a", "b", "early");

    daemon.stop().succeeds();
    assertThat(project.run("status").succeeds().out())
        .contains("no daemon is running; last loaded")
        .containsPattern("dim_customer +dimension +4 +1 +0 ")
        .containsPattern("fact_orders +fact +3 +- +1 ")
        .containsPattern("1 +reload fact_orders .* done ");
  }

  @Test
  @Lengthy
  void aStandbyReplacesAFrozenWriterAndThenAKilledOne() throws Exception {
    Forked first = project.fork("run");
    Client frozen = Shop.following(first);
    Forked second = project.fork("run");
    Client successor = new Client(second);
    successor.await("/daemons/0/phase", "standby");

    first.freeze();
    try {
      assertLoads("while frozen");
      assertThat(successor.metric("starfeed_leader")).isOne();
    } finally {
      first.thaw();
    }
    frozen.await("/daemons/0/phase", "standby");
    assertLoads("after the thaw");
    assertThat(successor.metric("starfeed_errors_total", "stopped")).isZero();

    assertThat(frozen.reload("").statusCode()).isEqualTo(202);
    successor.await("/jobs/0/state", "running");
    second.kill();
    frozen.await("/jobs/0/state", "done");
    assertLoads("after the kill");

    first.kill();
    Shop.order(project, "without a daemon");
    assertThat(project.run("run", "--once").succeeds().err()).contains("The daemon has gone");
    project.run("verify").succeeds();
  }

  @Test
  @Lengthy
  void aDaemonOutlivesItsSpark() {
    try (SparkServer server = SparkServer.start();
        SparkProject own = new SparkProject(Server.shared(), server.url())) {
      Shop.in(own);
      Running daemon = own.start("run");
      Client client = Shop.following(daemon);
      server.kill();
      Shop.order(own, "meanwhile");
      client.await("/state", "retrying");
      daemon.awaitPrinted("Cannot reach Spark at");
      client.assertHealthyAndReady();
      server.restart();
      client.await("/state", "following");
      client.awaitMetric(3, "starfeed_table_rows", "fact_orders");
      assertThat(client.metric("starfeed_errors_total", "stopped")).isZero();
    }
  }

  private void assertLoads(String order) {
    Shop.order(project, order);
    project
        .lake()
        .await("SELECT count(*) FROM dw.fact_orders WHERE order_id = '" + order + "'", "1");
  }
}

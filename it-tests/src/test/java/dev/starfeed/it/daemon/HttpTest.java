package dev.starfeed.it.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.starfeed.it.rig.Await;
import dev.starfeed.it.rig.Project;
import dev.starfeed.it.rig.Running;
import dev.starfeed.it.rig.Server;
import java.net.URI;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HttpTest {
  private final Project project = Shop.in(new Project());

  @AfterEach
  void close() {
    project.close();
  }

  @Test
  void metricsStartAtZeroAndCountWhatHappens() {
    Client client = Shop.following(project.start("run"));
    client.awaitMetric(2, "starfeed_table_rows", "fact_orders");
    assertThat(client.metric("starfeed_changes_total", "public.orders", "operation=\"delete\""))
        .isZero();
    assertThat(client.metric("starfeed_errors_total", "outage")).isZero();
    assertThat(client.metric("starfeed_reloads_total", "failed")).isZero();

    project
        .source()
        .run(
            "INSERT INTO orders VALUES ('c', 7, 5, 1), ('d', 1, 5, 0); DELETE FROM orders WHERE id"
                + " = 'a'");

    client.awaitMetric(
        2, "starfeed_changes_total", "source=\"shop\"", "public.orders", "operation=\"insert\"");
    client.awaitMetric(1, "starfeed_rows_merged_total", "fact_orders", "action=\"delete\"");
    client.awaitMetric(1, "starfeed_rejects", "fact_orders");
    client.awaitMetric(1, "starfeed_inferred_members", "dim_customer");
    assertThat(client.metric("starfeed_leader")).isOne();
    assertThat(client.metric("starfeed_stopped")).isZero();
    assertThat(client.metric("starfeed_load_running")).isZero();
    assertThat(client.metric("starfeed_batch_phase_seconds_sum", "merge")).isPositive();
    assertThat(client.metric("starfeed_batch_seconds_bucket", "+Inf")).isPositive();
    assertThat(client.metric("starfeed_lag_seconds", "shop")).isBetween(0.0, 60.0);
    assertThat(client.metric("starfeed_source_retained_bytes", "shop")).isNotNegative();
    assertThat(client.metric("starfeed_last_success_timestamp_seconds"))
        .isGreaterThan((double) Instant.now().getEpochSecond() - 60);
    assertThat(client.metric("jvm_threads_live_threads")).isPositive();
  }

  @Test
  void unreadableRowsCountAsRejectsUntilTheirFileIsMended() {
    project.write("prices.csv", "id,price\n1,10\n2,private-text\n3,30\n");
    project.pipeline(
        """
        sources:
          drop:
            type: file
            every: 1s
            tables:
              prices: {path: prices.csv, key: [id], columns: {price: integer}}
        tables:
          prices: {from: prices}
        """);
    Client client = Shop.following(project.start("run"));
    client.awaitMetric(1, "starfeed_rejects", "table=\"drop.prices\"");
    client.await("/sources/0/rejects", "1");
    client.await("/sources/0/rejects_by_table/drop.prices", "1");
    assertThat(client.metric("starfeed_rejects", "table=\"prices\"")).isZero();
    assertThat(client.get("api/status").body()).doesNotContain("private-text");
    assertThat(project.run("status").succeeds().out()).contains("1 reject in drop.prices");

    project.write("prices.csv", "id,price\n1,10\n2,20\n3,30\n");
    client.awaitMetric(0, "starfeed_rejects", "table=\"drop.prices\"");
  }

  @Test
  void rowValuesAndReloadsNeedTheToken() {
    project.source().run("INSERT INTO orders VALUES ('private-key', 1, 5, 0)");
    Running daemon = project.start("run", "--verbose");
    Client client = Shop.following(daemon);
    client.await("/tables/1/rejects", "1");

    for (String path : List.of("", "metrics", "api/status")) {
      assertThat(client.get(path).body())
          .doesNotContain("private-key", Shop.TOKEN, Server.shared().password());
    }
    assertThat(client.send("GET", "api/status", Shop.TOKEN, "").body())
        .contains("private-key", "division by zero");
    assertThat(client.send("GET", "api/status", "wrong", "").statusCode()).isEqualTo(401);
    assertThat(client.send("POST", "api/reload", "", "").statusCode()).isEqualTo(401);
    assertThat(client.send("POST", "api/reload", Shop.TOKEN + "x", "").statusCode()).isEqualTo(401);
    assertThat(client.send("GET", "api/reload", Shop.TOKEN, "").statusCode()).isEqualTo(405);
    assertThat(client.get("nothing").statusCode()).isEqualTo(404);
    for (String body :
        List.of("[", "null", "{} {}", "{\"table\": [\"dim_customer\"]}", "{\"tables\": [null]}")) {
      assertThat(client.reload(body).statusCode()).as(body).isEqualTo(400);
    }
    assertThat(client.reload("{\"tables\": [\"fact_order\"]}").body())
        .contains("no table fact_order", "fact_orders");
    assertThat(client.reload(" ".repeat(70_000)).statusCode()).isEqualTo(413);
    assertThat(project.warehouse().value("SELECT count(*) FROM dw_starfeed.jobs")).isEqualTo("0");

    project.warehouse().run("DELETE FROM fact_orders");
    assertThat(client.reload("{\"tables\": [\"fact_orders\"]}").statusCode()).isEqualTo(202);
    client.await("/jobs/0/state", "done");
    JsonNode job = client.status().at("/jobs/0");
    assertThat(job.get("command").asText()).isEqualTo("reload fact_orders");
    assertThat(job.get("asked_by").asText()).isEqualTo("HTTP from 127.0.0.1");
    assertThat(client.metric("starfeed_reloads_total", "done")).isOne();
    Shop.awaitOrder(project, "a");
    assertThat(daemon.stop().succeeds().printed()).doesNotContain(Shop.TOKEN);
  }

  @Test
  void withoutATokenTheTriggerIsOff() {
    project.environment().put("STARFEED_TOKEN", "");
    Client client = Shop.following(project.start("run"));

    assertThat(client.send("POST", "api/reload", "", "").statusCode()).isEqualTo(403);
    assertThat(client.reload("").statusCode()).isEqualTo(403);
    assertThat(
            Client.json(client.send("GET", "api/status", "any", "").body()).get("rejects").isNull())
        .isTrue();

    String taken = URI.create(client.base()).getAuthority();
    assertThat(project.run("run", "--listen", taken).exits(2).err())
        .contains("Cannot listen on " + taken);
    assertThat(project.run("run", "--listen", "9464").exits(2).err())
        .contains("not a host and a port");
  }

  @Test
  void theProbesPassDuringAFirstLoadAndFailOnADeadlock() throws Exception {
    Client client;
    try (Connection open = project.source().connect();
        Statement statement = open.createStatement()) {
      // The slot's snapshot waits for this transaction.
      statement.execute("BEGIN; SELECT pg_current_xact_id()");
      client = new Client(project.start("run"));
      Shop.awaitBlocked(project.source());
      client.assertHealthyAndReady();
      assertThat(client.metric("starfeed_load_running")).isOne();
      assertThat(client.status().get("state").asText()).isEqualTo("loading");
    }
    client.await("/state", "following");

    try (Deadlock ignored = new Deadlock()) {
      Await.until(() -> assertThat(client.get("healthz").statusCode()).isEqualTo(503));
    }
    Await.until(client::assertHealthyAndReady);
  }
}

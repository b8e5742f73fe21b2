package dev.starfeed.it.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.starfeed.it.rig.Await;
import dev.starfeed.it.rig.Running;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Talks to the port that a daemon says it has opened. */
public final class Client {
  private static final Pattern ADDRESS = Pattern.compile("status page is at (http://[\\d.:]+/)");
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  private final String base;

  public Client(Running daemon) {
    Await.until(() -> assertThat(daemon.err()).containsPattern(ADDRESS));
    base = ADDRESS.matcher(daemon.err()).results().findFirst().orElseThrow().group(1);
  }

  String base() {
    return base;
  }

  HttpResponse<String> send(String method, String path, String token, String body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(base + path))
            .timeout(Duration.ofSeconds(30))
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    if (!token.isEmpty()) {
      request.header("Authorization", "Bearer " + token);
    }
    return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
  }

  public HttpResponse<String> get(String path) {
    return send("GET", path, "", "");
  }

  HttpResponse<String> reload(String body) {
    return send("POST", "api/reload", Shop.TOKEN, body);
  }

  JsonNode status() {
    return json(get("api/status").body());
  }

  /** Waits for the text at a JSON Pointer into the status. */
  public void await(String pointer, String wanted) {
    Await.until(
        () -> {
          JsonNode status = status();
          assertThat(status.at(pointer).asText()).as("%s of %s", pointer, status).isEqualTo(wanted);
        });
  }

  /** The value of the one series with this name and these labels, each as {@code name="value"}. */
  double metric(String name, String... labels) {
    List<String> series =
        get("metrics")
            .body()
            .lines()
            .filter(line -> line.startsWith(name + "{") && line.contains("pipeline=\"trial\""))
            .filter(line -> Stream.of(labels).allMatch(line::contains))
            .toList();
    assertThat(series).as("%s %s", name, List.of(labels)).hasSize(1);
    return Double.parseDouble(series.get(0).substring(series.get(0).lastIndexOf(' ')));
  }

  void awaitMetric(double wanted, String name, String... labels) {
    Await.until(() -> assertThat(metric(name, labels)).as(name).isEqualTo(wanted));
  }

  void assertHealthyAndReady() {
    assertThat(get("healthz").statusCode()).as("/healthz").isEqualTo(200);
    assertThat(get("readyz").statusCode()).as("/readyz").isEqualTo(200);
  }

  static JsonNode json(String text) {
    try {
      return new ObjectMapper().readTree(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

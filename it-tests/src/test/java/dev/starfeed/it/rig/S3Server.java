package dev.starfeed.it.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import com.google.common.xml.XmlEscapers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * A store with one bucket on the loopback address. It lists two objects a page, and checks the
 * access key but not the signature.
 */
public final class S3Server implements AutoCloseable {
  public static final String BUCKET = "landing";
  public static final String ACCESS_KEY = "test-access-key";
  public static final String SECRET_KEY = "test-secret-key";
  private static final int PAGE = 2;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Stored(byte[] content, Instant modified) {
    String etag() {
      return "\"" + Hashing.sha256().hashBytes(content).toString().substring(0, 32) + "\"";
    }
  }

  private final HttpServer server;
  private final NavigableMap<String, Stored> objects = new ConcurrentSkipListMap<>();
  private final Map<Integer, byte[]> parts = new TreeMap<>();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private volatile boolean refusingWrites;

  public S3Server() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::serve);
    server.start();
  }

  public String endpoint() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** The value of {@code s3:} in a pipeline file. */
  public String settings() {
    return "{endpoint: \"%s\", access_key: %s, secret_key: %s}"
        .formatted(endpoint(), ACCESS_KEY, SECRET_KEY);
  }

  /** The object looks an hour old. */
  public void put(String key, byte[] content) {
    objects.put(key, new Stored(content, Instant.now().minusSeconds(3600)));
  }

  public byte[] get(String key) {
    return objects.get(key).content();
  }

  public void remove(String key) {
    objects.remove(key);
  }

  public Set<String> keys() {
    return objects.keySet();
  }

  /** Each as its method and path, such as {@code GET /landing/a.csv}. */
  public List<String> requests() {
    return requests;
  }

  public void refuseWrites() {
    refusingWrites = true;
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      String method = exchange.getRequestMethod();
      String path = exchange.getRequestURI().getPath();
      requests.add(method + " " + path);
      byte[] body = exchange.getRequestBody().readAllBytes();
      String[] address = path.substring(1).split("/", 2);
      String key = address.length > 1 ? address[1] : "";
      String signed = String.valueOf(exchange.getRequestHeaders().getFirst("Authorization"));
      if (!signed.contains("Credential=" + ACCESS_KEY + "/")
          || (refusingWrites && !method.equals("GET"))) {
        refuse(exchange, 403, "AccessDenied");
      } else if (!address[0].equals(BUCKET)) {
        refuse(exchange, 404, "NoSuchBucket");
      } else if (method.equals("DELETE") && !query(exchange).containsKey("uploadId")) {
        objects.remove(key);
        reply(exchange, 204, new byte[0]);
      } else if (exchange.getRequestHeaders().containsKey("If-None-Match")
          && objects.containsKey(key)) {
        refuse(exchange, 412, "PreconditionFailed");
      } else if (!method.equals("GET")) {
        write(exchange, key, body);
      } else if (key.isEmpty()) {
        list(exchange);
      } else {
        read(exchange, objects.get(key));
      }
    }
  }

  private void write(HttpExchange exchange, String key, byte[] body) throws IOException {
    Map<String, String> query = query(exchange);
    Stored sent = new Stored(body, Instant.now());
    exchange.getResponseHeaders().set("ETag", sent.etag());
    String answer = "";
    if (query.containsKey("uploads")) {
      parts.clear();
      answer = tag("InitiateMultipartUploadResult", tag("UploadId", "1"));
    } else if (query.containsKey("partNumber")) {
      parts.put(Integer.valueOf(query.get("partNumber")), body);
    } else if (!query.containsKey("uploadId")) {
      objects.put(key, sent);
    } else if (exchange.getRequestMethod().equals("POST")) {
      objects.put(
          key, new Stored(Bytes.concat(parts.values().toArray(byte[][]::new)), Instant.now()));
      answer = tag("CompleteMultipartUploadResult", "");
    }
    reply(exchange, 200, answer.getBytes(UTF_8));
  }

  private void read(HttpExchange exchange, Stored object) throws IOException {
    String wanted = exchange.getRequestHeaders().getFirst("If-Match");
    if (object == null) {
      refuse(exchange, 404, "NoSuchKey");
    } else if (wanted != null && !wanted.equals(object.etag())) {
      refuse(exchange, 412, "PreconditionFailed");
    } else {
      exchange.getResponseHeaders().set("ETag", object.etag());
      reply(exchange, 200, object.content());
    }
  }

  private void list(HttpExchange exchange) throws IOException {
    Map<String, String> query = query(exchange);
    List<String> keys =
        objects.tailMap(query.getOrDefault("continuation-token", "")).keySet().stream()
            .filter(key -> key.startsWith(query.getOrDefault("prefix", "")))
            .toList();
    StringBuilder page = new StringBuilder(tag("IsTruncated", keys.size() > PAGE));
    if (keys.size() > PAGE) {
      page.append(tag("NextContinuationToken", escaped(keys.get(PAGE))));
    }
    for (String key : keys.subList(0, Math.min(PAGE, keys.size()))) {
      Stored object = objects.get(key);
      page.append(
          tag(
              "Contents",
              tag("Key", escaped(key))
                  + tag("Size", object.content().length)
                  + tag("ETag", object.etag())
                  + tag("LastModified", object.modified())));
    }
    reply(exchange, 200, tag("ListBucketResult", page).getBytes(UTF_8));
  }

  private static Map<String, String> query(HttpExchange exchange) {
    Map<String, String> query = new HashMap<>();
    for (String pair : Splitter.on('&').split("" + exchange.getRequestURI().getRawQuery())) {
      String[] sides = pair.split("=", 2);
      query.put(sides[0], sides.length > 1 ? URLDecoder.decode(sides[1], UTF_8) : "");
    }
    return query;
  }

  private static String escaped(String text) {
    return XmlEscapers.xmlContentEscaper().escape(text);
  }

  private static String tag(String name, Object content) {
    return "<" + name + ">" + content + "</" + name + ">";
  }

  private static void refuse(HttpExchange exchange, int status, String code) throws IOException {
    reply(exchange, status, tag("Error", tag("Code", code)).getBytes(UTF_8));
  }

  private static void reply(HttpExchange exchange, int status, byte[] body) throws IOException {
    exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
    exchange.getResponseBody().write(body);
  }

  @Override
  public void close() {
    server.stop(0);
  }
}

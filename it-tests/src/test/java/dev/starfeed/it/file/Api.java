package dev.starfeed.it.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/** A web server on the loopback address, which answers as it has been told to. */
public final class Api implements AutoCloseable {
  /** How it sends a body. */
  enum Sending {
    WHOLE,
    BROKEN_OFF,
    STALLED
  }

  public record Reply(int status, String body, Map<String, String> headers, Sending sending) {
    /** Single quotes in the body stand for double ones. */
    public static Reply ok(String body) {
      return new Reply(200, body.replace('\'', '"'), Map.of(), Sending.WHOLE);
    }

    static Reply status(int status) {
      return new Reply(status, "", Map.of(), Sending.WHOLE);
    }

    Reply with(String header, String value) {
      return new Reply(status, body, Map.of(header, value), sending);
    }

    Reply sent(Sending how) {
      return new Reply(status, body, headers, how);
    }
  }

  record Call(String target, Headers headers, int status) {}

  private final HttpServer server;
  private final Map<String, Queue<Reply>> replies = new ConcurrentHashMap<>();
  private final List<Call> calls = new CopyOnWriteArrayList<>();

  public Api() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::serve);
    server.start();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** The answers for a path and query, of which the last is repeated. */
  public void on(String target, Reply... inTurn) {
    replies.put(target, new ConcurrentLinkedQueue<>(List.of(inTurn)));
  }

  List<Call> calls() {
    return calls;
  }

  private void serve(HttpExchange exchange) throws IOException {
    String target = exchange.getRequestURI().toString();
    Queue<Reply> waiting = replies.get(target);
    Reply reply =
        waiting == null
            ? Reply.status(404)
            : waiting.size() > 1 ? waiting.remove() : waiting.element();
    String tag = exchange.getRequestHeaders().getFirst("If-None-Match");
    if (tag != null && tag.equals(reply.headers().get("ETag"))) {
      reply = Reply.status(304);
    }
    calls.add(new Call(target, exchange.getRequestHeaders(), reply.status()));
    reply.headers().forEach(exchange.getResponseHeaders()::set);
    byte[] body = reply.body().getBytes(UTF_8);
    int promised = body.length + (reply.sending() == Sending.WHOLE ? 0 : 1);
    exchange.sendResponseHeaders(reply.status(), promised == 0 ? -1 : promised);
    if (body.length > 0) {
      exchange.getResponseBody().write(body);
      exchange.getResponseBody().flush();
    }
    if (reply.sending() == Sending.BROKEN_OFF) {
      throw new IOException("The server closes the connection on this");
    } else if (reply.sending() == Sending.WHOLE) {
      exchange.close();
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}

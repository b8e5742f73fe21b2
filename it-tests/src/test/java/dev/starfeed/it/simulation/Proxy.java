package dev.starfeed.it.simulation;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** Stands between a loader and one of the test's servers, where it can watch and cut the wire. */
public final class Proxy implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private volatile String serverUrl;
  private final BiConsumer<Link, String> tap;
  private final ServerSocket listener;
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private volatile boolean refusing;

  /** The tap sees each packet from the loader before the server does. */
  public Proxy(String serverUrl, BiConsumer<Link, String> tap) throws IOException {
    this.serverUrl = serverUrl;
    this.tap = tap;
    listener = new ServerSocket(0, 50, LOOPBACK);
    spawn(this::accept);
  }

  public String url() {
    return serverUrl.replaceFirst(":\\d+/", ":" + listener.getLocalPort() + "/");
  }

  /** Leads new connections to another server, as a failover does with an address. */
  public void redirect(String otherUrl) {
    serverUrl = otherUrl;
  }

  /** Lets no new connection through meanwhile, as a load balancer does until a promotion. */
  void refuseDuring(Runnable work) {
    refusing = true;
    try {
      work.run();
    } finally {
      refusing = false;
    }
  }

  public void cutAll() {
    links.forEach(Link::cut);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cutAll();
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        Link link = new Link(listener.accept());
        links.add(link);
        spawn(link::carryRequests);
      } catch (IOException closed) {
        return;
      }
    }
  }

  private static void spawn(Runnable work) {
    Thread thread = new Thread(work, "proxy");
    thread.setDaemon(true);
    thread.start();
  }

  /** One connection. */
  public final class Link {
    private static final int PACKET = 1 << 16;

    private final Socket client;
    private final Socket server = new Socket();
    private volatile boolean replyLost;

    private Link(Socket client) {
      this.client = client;
    }

    /** The server gets the packet, and the connection ends in place of its reply. */
    void loseReply() {
      replyLost = true;
    }

    /** The loader loses the connection now, and the server gets the packet a while later. */
    void deliverLate() {
      closeQuietly(client);
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(700));
    }

    private void carryRequests() {
      if (refusing) {
        cut();
        return;
      }
      try {
        server.connect(new InetSocketAddress(LOOPBACK, URI.create(serverUrl).getPort()));
        server.setTcpNoDelay(true);
        client.setTcpNoDelay(true);
      } catch (IOException serverDown) {
        cut();
        return;
      }
      spawn(() -> carry(server, client, packet -> !replyLost));
      carry(
          client,
          server,
          packet -> {
            tap.accept(this, packet);
            return true;
          });
    }

    private void carry(Socket from, Socket to, Predicate<String> passes) {
      byte[] packet = new byte[PACKET];
      try {
        InputStream in = from.getInputStream();
        for (int size = in.read(packet);
            size > 0 && passes.test(new String(packet, 0, size, StandardCharsets.ISO_8859_1));
            size = in.read(packet)) {
          to.getOutputStream().write(packet, 0, size);
        }
      } catch (IOException ignored) {
        // One end is gone, and the other goes with it.
      } finally {
        cut();
      }
    }

    void cut() {
      links.remove(this);
      closeQuietly(client);
      closeQuietly(server);
    }

    private static void closeQuietly(Socket socket) {
      try {
        socket.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}

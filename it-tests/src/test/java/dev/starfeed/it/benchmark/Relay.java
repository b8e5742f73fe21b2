package dev.starfeed.it.benchmark;

import dev.starfeed.it.rig.Server;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;

/** Makes one of the stage's servers seem far away. Bytes are late, but many can be under way. */
final class Relay implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final int PACKET = 1 << 16;
  private static final int UNDER_WAY = 1024;

  /** An empty one ends the stream. */
  private record Packet(long due, ByteBuffer bytes) {}

  private final int serverPort;
  private final long oneWayNanos;
  private final ServerSocket listener = new ServerSocket(0, 50, LOOPBACK);

  Relay(Server server, Duration roundTrip) throws IOException {
    serverPort = URI.create(server.admin().url()).getPort();
    oneWayNanos = roundTrip.toNanos() / 2;
    spawn(this::accept);
  }

  /** Points the server's URLs in a text at this relay. */
  String reroute(String text) {
    return text.replace(":" + serverPort + "/", ":" + listener.getLocalPort() + "/");
  }

  private void accept() throws IOException {
    while (true) {
      Socket client = listener.accept();
      Socket server = new Socket(LOOPBACK, serverPort);
      carry(client, server);
      carry(server, client);
    }
  }

  private void carry(Socket from, Socket to) throws IOException {
    to.setTcpNoDelay(true);
    BlockingQueue<Packet> underWay = new ArrayBlockingQueue<>(UNDER_WAY);
    spawn(
        () -> {
          byte[] buffer = new byte[PACKET];
          try {
            InputStream in = from.getInputStream();
            for (int size; (size = in.read(buffer)) > 0; ) {
              underWay.put(late(Arrays.copyOf(buffer, size)));
            }
          } finally {
            underWay.put(late(new byte[0]));
          }
        });
    spawn(
        () -> {
          try (to) {
            for (Packet packet = underWay.take();
                packet.bytes().hasRemaining();
                packet = underWay.take()) {
              TimeUnit.NANOSECONDS.sleep(packet.due() - System.nanoTime());
              to.getOutputStream().write(packet.bytes().array());
            }
          }
        });
  }

  private Packet late(byte[] bytes) {
    return new Packet(System.nanoTime() + oneWayNanos, ByteBuffer.wrap(bytes));
  }

  private static void spawn(Trial.Step work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (Exception ignored) {
                // One end has gone, which the other sees for itself.
              }
            },
            "relay");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}

package dev.starfeed.it.rig;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;

/** A broker from Kafka's own jars, in a JVM of its own so that it can be killed. */
public final class LocalBroker extends Broker implements AutoCloseable {
  private static final String READY = "The broker is ready";
  private static final String SETTINGS =
      """
      process.roles=broker,controller
      node.id=1
      controller.quorum.voters=1@127.0.0.1:%2$d
      controller.listener.names=CONTROLLER
      inter.broker.listener.name=OPEN
      listeners=OPEN://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d,SECOND://127.0.0.1:%3$d
      advertised.listeners=OPEN://127.0.0.1:%1$d,SECOND://127.0.0.1:%4$d
      listener.security.protocol.map=OPEN:PLAINTEXT,CONTROLLER:PLAINTEXT,SECOND:%5$s
      log.dirs=logs
      offsets.topic.replication.factor=1
      offsets.topic.num.partitions=1
      transaction.state.log.replication.factor=1
      transaction.state.log.min.isr=1
      transaction.state.log.num.partitions=1
      group.initial.rebalance.delay.ms=0
      log.cleaner.dedupe.buffer.size=2097152
      broker.heartbeat.interval.ms=300
      broker.session.timeout.ms=3000
      """;

  /**
   * A second way in.
   *
   * @param advertised the port that clients are told to use, such as a proxy's
   */
  public record Listener(int port, int advertised, String protocol) {
    public static Listener of(String protocol) {
      int port = freePort();
      return new Listener(port, port, protocol);
    }
  }

  private final Path folder;
  private final int port = freePort();
  private Forked process;

  private LocalBroker(Listener second, String more) throws IOException {
    folder = Files.createTempDirectory("starfeed-broker-");
    Files.writeString(
        folder.resolve("server.properties"),
        SETTINGS.formatted(port, freePort(), second.port(), second.advertised(), second.protocol())
            + more);
    Runtime.getRuntime().addShutdownHook(new Thread(this::remove));
    restart();
  }

  public static LocalBroker start() {
    return start(Listener.of("PLAINTEXT"), "");
  }

  /** Further settings are lines of a properties file. The listener is called SECOND there. */
  public static LocalBroker start(Listener second, String settings) {
    try {
      return new LocalBroker(second, settings);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static int freePort() {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String servers() {
    return "127.0.0.1:" + port;
  }

  public void crash() {
    process.kill();
  }

  /** Starts it again after a crash, at the same address. */
  public void restart() {
    process =
        new Forked(
            folder,
            Map.of(),
            Set.of(),
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx384m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
    Await.until(() -> assertThat(!process.isAlive() || process.out().contains(READY)).isTrue());
    assertThat(process.out() + process.err()).contains(READY);
  }

  @Override
  public void close() {
    admin().close();
    remove();
  }

  private synchronized void remove() {
    crash();
    try {
      if (Files.exists(folder)) {
        MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The broker's process. It ends with the test's, which holds its standard input. */
  public static final class Main {
    private Main() {}

    public static void main(String[] arguments) throws IOException {
      StorageTool.execute(
          new String[] {"format", "-g", "-t", "c3RhcmZlZWQtYnJva2VyMQ", "-c", "server.properties"},
          System.out);
      new KafkaRaftServer(KafkaConfig.fromProps(Utils.loadProps("server.properties")), Time.SYSTEM)
          .startup();
      System.out.println(READY);
      System.in.readAllBytes();
      Runtime.getRuntime().halt(0);
    }
  }
}

package dev.starfeed.it.mysql;

import com.google.common.base.Suppliers;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;

/** A real MariaDB with a binlog of rows, on which tests make their own databases. */
public abstract class MariaServer {
  /** The zone is unlike UTC and any JVM's, so that a value that passes through it shows it. */
  static final List<String> SETTINGS =
      List.of(
          "--log-bin=binlog",
          "--binlog-format=ROW",
          "--server-id=1",
          "--default-time-zone=+05:45",
          "--character-set-server=utf8mb4",
          "--skip-name-resolve",
          "--max-allowed-packet=256M",
          "--innodb-flush-log-at-trx-commit=2");

  private static final Supplier<MariaServer> SHARED = Suppliers.memoize(MariaServer::startShared);
  private static final AtomicInteger DATABASES = new AtomicInteger();

  private final String password = UUID.randomUUID().toString();

  /**
   * The one server of this test JVM: a container where Docker runs, else a local one. The system
   * property {@code starfeed.mysql} names another image, such as {@code mysql:8.4}.
   */
  public static MariaServer shared() {
    return SHARED.get();
  }

  private static MariaServer startShared() {
    if (!ServerPrograms.ALWAYS_MYSQL && DockerClientFactory.instance().isDockerAvailable()) {
      return new InContainer();
    }
    LocalMariaServer server = LocalMariaServer.start();
    Runtime.getRuntime().addShutdownHook(new Thread(server::close));
    return server;
  }

  public boolean isMariaDb() {
    return admin().value("SELECT version()").contains("MariaDB");
  }

  public abstract String host();

  public abstract int port();

  /** Of the user {@code root}, who may do anything. */
  public String password() {
    return password;
  }

  /** A new, empty database whose name starts with the prefix. Closing it drops it. */
  public MariaDatabase createDatabase(String prefix) {
    MariaDatabase database = new MariaDatabase(this, prefix + "_" + DATABASES.incrementAndGet());
    admin().run("CREATE DATABASE `" + database.name() + "`");
    return database;
  }

  /** The {@code mysql} database, for statements about the whole server. */
  public MariaDatabase admin() {
    return new MariaDatabase(this, "mysql");
  }

  /** Testcontainers removes it when the JVM ends. */
  private static final class InContainer extends MariaServer {
    private final GenericContainer<?> container =
        new GenericContainer<>(System.getProperty("starfeed.mysql", "mariadb:10.11"));

    InContainer() {
      container
          .withEnv("MYSQL_ROOT_PASSWORD", password())
          .withExposedPorts(3306)
          .withCommand(SETTINGS.toArray(String[]::new))
          .waitingFor(Wait.forLogMessage(".*port: 3306 .*", 1))
          .start();
    }

    @Override
    public String host() {
      return container.getHost();
    }

    @Override
    public int port() {
      return container.getFirstMappedPort();
    }
  }
}

package dev.starfeed.it.rig;

import com.google.common.base.Suppliers;
import dev.starfeed.ddl.sql.Sql;
import java.net.URI;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** A real PostgreSQL with {@code wal_level = logical}, on which tests make their own databases. */
public abstract class Server {
  /** Tests crash servers but not the machine, so none need wait for the disk. */
  static final List<String> SETTINGS =
      List.of(
          "wal_level=logical",
          "fsync=off",
          "max_replication_slots=40",
          "max_wal_senders=40",
          "max_connections=200");

  private static final Supplier<Server> SHARED = Suppliers.memoize(Server::startShared);
  private static final AtomicInteger DATABASES = new AtomicInteger();

  /**
   * The one server of this test JVM: a container where Docker runs, else a local one. The system
   * property {@code starfeed.postgres} asks for a local one from a folder of programs, or {@code
   * bundled}.
   */
  public static Server shared() {
    return SHARED.get();
  }

  private static Server startShared() {
    if (System.getProperty("starfeed.postgres") == null && ContainerServer.isAvailable()) {
      return new ContainerServer();
    }
    LocalServer server = LocalServer.start();
    Runtime.getRuntime().addShutdownHook(new Thread(server::close));
    return server;
  }

  /** A superuser's URL, with a password, up to and with the slash before the database's name. */
  abstract String baseUrl();

  public String password() {
    return URI.create(baseUrl()).getUserInfo().split(":", 2)[1];
  }

  /** A new, empty database whose name starts with the prefix. Closing it drops it and its slots. */
  public Database createDatabase(String prefix) {
    return createDatabase(prefix, "");
  }

  /** The same, with options of CREATE DATABASE such as {@code TEMPLATE template0 LOCALE 'C'}. */
  public Database createDatabase(String prefix, String options) {
    Database database = new Database(this, prefix + "_" + DATABASES.incrementAndGet());
    admin().run("CREATE DATABASE " + Sql.name(database.name()) + " " + options);
    return database;
  }

  /** The {@code postgres} database, for statements about the whole server. */
  public Database admin() {
    return new Database(this, "postgres");
  }
}

package dev.starfeed.it.rig;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A real PgBouncer before the shared server. It ends with its project. */
public final class PgBouncer extends Server {
  private final int port;

  /** Settings are lines such as {@code pool_mode = transaction}. */
  public PgBouncer(Project project, String... settings) {
    // Debian keeps it in sbin, which is not on everybody's PATH.
    Path debian = Path.of("/usr/sbin/pgbouncer");
    String program = Files.isExecutable(debian) ? debian.toString() : Needs.program("pgbouncer");
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    URI server = URI.create(Server.shared().baseUrl());
    String file = "pgbouncer-" + port + ".ini";
    project.write("users.txt", "\"postgres\" \"" + Server.shared().password() + "\"\n");
    project.write(
        file,
        """
        [databases]
        * = host=%s port=%d
        [pgbouncer]
        listen_addr = 127.0.0.1
        listen_port = %d
        unix_socket_dir =
        auth_type = md5
        auth_file = users.txt
        %s
        %s
        """
            .formatted(
                server.getHost(),
                server.getPort(),
                port,
                System.getProperty("user.name").equals("root") ? "user = nobody" : "",
                String.join("\n", settings)));
    project.fork(List.of(program), file).awaitPrinted("process up");
  }

  /** The same database, reached through the pooler. */
  public Database before(Database database) {
    return new Database(this, database.name());
  }

  @Override
  String baseUrl() {
    return "postgresql://postgres:" + Server.shared().password() + "@127.0.0.1:" + port + "/";
  }
}

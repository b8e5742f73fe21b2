package dev.starfeed.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.starfeed.it.rig.Await;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A server in a temporary folder. A test that starts its own may crash it and start it again. */
public final class LocalMariaServer extends MariaServer implements AutoCloseable {
  private final Path folder;
  private final int port;
  private final List<String> command = new ArrayList<>();
  private Process process;

  private LocalMariaServer(ServerPrograms programs, List<String> settings) throws IOException {
    command.addAll(programs.server());
    folder = Files.createTempDirectory("starfeed-maria-");
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    List<String> files =
        new ArrayList<>(
            List.of(
                "--no-defaults",
                "--datadir=" + folder.resolve("data"),
                "--tmpdir=" + folder,
                "--user=" + System.getProperty("user.name")));
    files.addAll(programs.settings());
    List<String> install = new ArrayList<>(programs.installer());
    install.addAll(files);
    install.addAll(programs.installerSettings());
    assertThat(spawn(install).onExit().join().exitValue()).as(this::log).isZero();

    Path login = folder.resolve("login.sql");
    Files.writeString(
        login,
        """
        SET sql_log_bin = 0;
        CREATE USER IF NOT EXISTS root@'%%' IDENTIFIED BY '%s';
        GRANT ALL ON *.* TO root@'%%' WITH GRANT OPTION;
        DROP USER IF EXISTS root@'127.0.0.1';
        """
            .formatted(password()));
    command.addAll(files);
    command.addAll(
        List.of(
            "--bind-address=127.0.0.1",
            "--port=" + port,
            "--socket=" + folder.resolve("socket"),
            "--init-file=" + login));
    command.addAll(SETTINGS);
    command.addAll(settings);
    restart();
  }

  /** Settings such as {@code --binlog-format=MIXED} override the rig's. */
  public static LocalMariaServer start(String... settings) {
    return start(ServerPrograms.chosen(), settings);
  }

  static LocalMariaServer start(ServerPrograms programs, String... settings) {
    try {
      return new LocalMariaServer(programs, List.of(settings));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Kills the server. */
  public void crash() {
    process.destroyForcibly().onExit().join();
  }

  /** Starts it again after a crash, at the same address. */
  public void restart() {
    process = spawn(command);
    Await.until(
        () -> {
          if (!process.isAlive()) {
            throw new IllegalStateException(log());
          }
          admin().run("SELECT 1");
        });
  }

  /** For a setting that cannot be changed while the server runs. */
  void restartWith(String setting) {
    admin().run("FLUSH ENGINE LOGS");
    crash();
    command.add(setting);
    restart();
  }

  public long pid() {
    return process.pid();
  }

  @Override
  public String host() {
    return "127.0.0.1";
  }

  @Override
  public int port() {
    return port;
  }

  private Process spawn(List<String> program) {
    try {
      return new ProcessBuilder(program)
          .redirectErrorStream(true)
          .redirectOutput(folder.resolve("log").toFile())
          .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String log() {
    try {
      return Files.readString(folder.resolve("log"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    crash();
    try {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

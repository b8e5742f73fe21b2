package dev.starfeed.it.rig;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.starfeed.loader.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A server in a temporary folder. A test that starts its own may crash it and start it again. */
public final class LocalServer extends Server implements AutoCloseable {
  private final Path folder;
  private final EmbeddedPostgres postgres;
  private final String baseUrl;

  private LocalServer(Path folder, EmbeddedPostgres postgres) {
    this.folder = folder;
    this.postgres = postgres;
    this.baseUrl = postgres.url("postgres").replaceFirst("postgres$", "");
  }

  /** Settings such as {@code wal_level=replica} override the rig's. */
  public static LocalServer start(String... settings) {
    try {
      Path folder = Files.createTempDirectory("starfeed-test-");
      return new LocalServer(
          folder,
          EmbeddedPostgres.open(
              folder,
              Stream.concat(SETTINGS.stream(), Stream.of(settings)).toArray(String[]::new)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Ends the server without a checkpoint. */
  public void crash() {
    postgres.crash();
  }

  /** Starts it again after a crash, at the same address. */
  public void restart() {
    postgres.ensureRunning();
  }

  @Override
  String baseUrl() {
    return baseUrl;
  }

  @Override
  public void close() {
    postgres.close();
    try {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

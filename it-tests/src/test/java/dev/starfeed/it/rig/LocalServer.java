package dev.starfeed.it.rig;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.starfeed.loader.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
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

  /** Takes a copy of the server's files, slots included, as a snapshot of its disk would. */
  public void backUp() {
    whileDown("cp -a data backup");
  }

  /** Puts that copy in the place of the server's files. */
  public void restore() {
    whileDown("rm -r data && mv backup data");
  }

  /** Sets only the slots back to that copy, as a crash may. */
  public void restoreSlots() {
    whileDown("rm -r data/pg_replslot && mv backup/pg_replslot data");
  }

  private void whileDown(String script) {
    admin().run("CHECKPOINT");
    crash();
    new Forked(
            folder,
            Map.of(),
            Set.of(password()),
            List.of("sh", "-ec", "cd postgres/server; " + script))
        .await()
        .succeeds();
    restart();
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

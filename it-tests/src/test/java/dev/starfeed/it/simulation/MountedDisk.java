package dev.starfeed.it.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.starfeed.it.rig.Database;
import dev.starfeed.it.rig.LocalServer;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** A tablespace on a small file system that really fills up. Mounting it takes root. */
final class MountedDisk implements Disk {
  private final LocalServer server;
  private final Path folder;

  MountedDisk(LocalServer server) throws IOException {
    this.server = server;
    folder = Files.createTempDirectory("starfeed-disk-");
    run("mount", "-t", "tmpfs", "-o", "size=64m,mode=1777", "tmpfs", folder.toString());
    server
        .admin()
        .run(
            """
            COPY (SELECT) TO PROGRAM 'cat >/dev/null; mkdir %1$s/tables';
            CREATE TABLESPACE small LOCATION '%1$s/tables'
            """
                .formatted(folder));
  }

  @Override
  public void hold(Database warehouse) {
    warehouse.run(
        """
        ALTER DATABASE %1$s SET default_tablespace = small; ALTER DATABASE %1$s SET temp_tablespaces = small
        """
            .formatted(warehouse.name()));
  }

  @Override
  public void fill(Database warehouse) {
    assertThatThrownBy(
            () -> {
              try (OutputStream filler = Files.newOutputStream(folder.resolve("filler"))) {
                for (int megabyte = 0; megabyte <= 64; megabyte++) {
                  filler.write(new byte[1 << 20]);
                }
              }
            })
        .isInstanceOf(IOException.class);
  }

  @Override
  public void free(Database warehouse) {
    run("rm", folder.resolve("filler").toString());
  }

  @Override
  public void close() throws IOException {
    // It has files open there, and could not write a last checkpoint without them.
    server.crash();
    run("umount", folder.toString());
    Files.delete(folder);
  }

  private static void run(String... command) {
    try {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      String printed = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      assertThat(process.onExit().join().exitValue()).as(printed).isZero();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

package dev.starfeed.it.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Splitter;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Skips a test that lacks something, unless {@code starfeed.skipNothing} is set, as it is in CI.
 */
public final class Needs {
  private Needs() {}

  /** Where a program is on PATH. */
  public static String program(String name) {
    Optional<Path> found =
        Splitter.on(File.pathSeparator)
            .splitToStream(System.getenv("PATH"))
            .map(folder -> Path.of(folder, name))
            .filter(Files::isExecutable)
            .findFirst();
    need(found.isPresent(), name + " is on PATH");
    return found.orElseThrow().toString();
  }

  public static Path archive() {
    return archive("starfeed");
  }

  public static Path archive(String name) {
    Path archive = Project.ROOT.resolve("deploy/target/" + name + ".tar.gz");
    need(Files.exists(archive), "the archive has been made, as by mvn verify");
    return archive;
  }

  private static void need(boolean holds, String what) {
    assertThat(holds || !Boolean.getBoolean("starfeed.skipNothing")).as(what).isTrue();
    assumeTrue(holds, what);
  }
}

package dev.starfeed.it.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Splitter;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Skips a test that lacks something, unless {@code starfeed.skipNothing} is set, as it is in CI.
 */
final class Needs {
  private Needs() {}

  static String program(String name) {
    need(
        Splitter.on(File.pathSeparator)
            .splitToStream(System.getenv("PATH"))
            .anyMatch(folder -> Files.isExecutable(Path.of(folder, name))),
        name + " is on PATH");
    return name;
  }

  static Path archive() {
    Path archive = Deploy.path("target/starfeed.tar.gz");
    need(Files.exists(archive), "the archive has been made, as by mvn verify");
    return archive;
  }

  private static void need(boolean holds, String what) {
    assertThat(holds || !Boolean.getBoolean("starfeed.skipNothing")).as(what).isTrue();
    assumeTrue(holds, what);
  }
}

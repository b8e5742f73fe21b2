package dev.starfeed.it.rig;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.stream.Stream;

/** The checkout, as the launcher builds it. */
public final class Checkout {
  /** Matches the name of any library that only a warehouse on Spark needs. */
  public static final String OF_SPARK = "(?i)(spark|scala|iceberg|hadoop|arrow)[^/\\n]*\\.jar";

  private Checkout() {}

  /** A copy, as a build in the checkout would rewrite the classes that the tests run from. */
  public static Path copyInto(Project project) throws IOException {
    Path copy = project.folder().resolve("my checkout");
    try (Stream<Path> files = Files.walk(Project.ROOT)) {
      for (Path file :
          files
              .map(Project.ROOT::relativize)
              .filter(
                  file ->
                      file.toString()
                          .matches("starfeed|\\.mvn/.+|(?!.*target/).*pom\\.xml|[^/]+/src/main/.+"))
              .toList()) {
        Files.createDirectories(copy.resolve(file).getParent());
        Files.copy(
            Project.ROOT.resolve(file), copy.resolve(file), StandardCopyOption.COPY_ATTRIBUTES);
      }
    }
    return copy;
  }

  /** The paths of the jars that the launcher has gathered in such a copy, a line each. */
  public static String jars(Path copy) throws IOException {
    try (Stream<Path> files = Files.walk(copy.resolve("target/launcher"))) {
      return files
          .map(file -> copy.relativize(file).toString())
          .filter(name -> name.endsWith(".jar"))
          .collect(joining("\n"));
    }
  }
}

package dev.starfeed.it.scenario;

import dev.starfeed.it.rig.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ScenarioTest {
  private static final Path CASES = Path.of("src/test/resources/cases");
  private static final Pattern PICKED = Pattern.compile(System.getProperty("starfeed.cases", ""));

  static List<String> cases() throws IOException {
    try (Stream<Path> files = Files.walk(CASES)) {
      return files
          .map(file -> CASES.relativize(file).toString())
          .filter(name -> name.endsWith(".case") && PICKED.matcher(name).find())
          .sorted()
          .toList();
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("cases")
  void plays(String name) throws IOException {
    try (Project project = Project.onChosenWarehouse()) {
      Scenario.play(CASES.resolve(name), project);
    }
  }
}

package dev.starfeed.it.scenario;

import static dev.starfeed.it.scenario.Scenario.CASES;

import dev.starfeed.it.mysql.MysqlSteps;
import dev.starfeed.it.rig.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ScenarioTest {

  /** Those of the warehouse contract are left to it, unless they are asked for. */
  static List<String> cases() throws IOException {
    try (Stream<Path> files = Files.walk(CASES)) {
      return files
          .map(file -> CASES.relativize(file).toString())
          .filter(name -> name.endsWith(".case") && Scenario.isPicked(name))
          .filter(name -> !Scenario.PICKED.isEmpty() || !WarehouseContract.CASES.contains(name))
          .filter(MysqlSteps::suitsTheSharedServer)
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

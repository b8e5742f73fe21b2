package dev.starfeed.it.spark;

import dev.starfeed.it.rig.Project;
import dev.starfeed.it.scenario.WarehouseContract;
import java.util.Set;

class SparkWarehouseTest extends WarehouseContract {
  private static final Set<String> SHORT =
      Set.of("contract/a-whole-star.case", "sql/rejects-clear-themselves.case");

  @Override
  protected Project newProject() {
    return new SparkProject();
  }

  @Override
  protected boolean includes(String test) {
    return !Boolean.getBoolean(Lengthy.SHORT) || SHORT.contains(test);
  }
}

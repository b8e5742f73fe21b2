package dev.starfeed.it.scenario;

import dev.starfeed.it.rig.Project;

class PostgresWarehouseTest extends WarehouseContract {
  @Override
  protected Project newProject() {
    return new Project();
  }
}

package dev.starfeed.it.mysql;

import dev.starfeed.it.rig.Outcome;
import dev.starfeed.it.rig.Project;
import java.util.List;

/** A project whose source is a database on MariaDB. */
final class MariaProject implements AutoCloseable {
  static final String SOURCES =
      """
      sources:
        shop:
          type: mysql
          url: ${SHOP_URL}
          cascades: ${CASCADES:-follow}
      """;

  final Project project = new Project();
  final MariaDatabase shop;

  MariaProject(String schema, String targets) {
    this(MariaServer.shared().createDatabase("shop"));
    shop.run(schema);
    pipeline(targets);
  }

  MariaProject(MariaDatabase shop) {
    this.shop = shop;
    project.environment().put("SHOP_URL", shop.url());
  }

  void pipeline(String targets) {
    project.pipeline(SOURCES + targets);
  }

  Outcome run(String... arguments) {
    return project.run(arguments);
  }

  /** Runs a script at the source, then loads, and returns what that printed. */
  String loadAfter(String script) {
    shop.run(script);
    return load();
  }

  String load() {
    return run("run", "--once").succeeds().printed();
  }

  List<String> rows(String query) {
    return project.warehouse().run(query);
  }

  @Override
  public void close() {
    try (shop) {
      project.close();
    }
  }
}

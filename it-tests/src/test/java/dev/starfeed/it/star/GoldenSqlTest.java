package dev.starfeed.it.star;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.rig.Project;
import dev.starfeed.it.rig.Retail;
import dev.starfeed.it.rig.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/**
 * What {@code plan --sql} prints, kept as files that show a change to the SQL in review. {@code
 * -Dstarfeed.golden=write} writes them anew.
 */
class GoldenSqlTest {
  private static final Path FOLDER = Path.of("src/test/resources/golden");

  @Test
  void retail() throws IOException {
    try (Project project = Retail.seeded(Server.shared(), "0.001")) {
      compare(project, "retail.txt");
    }
  }

  @Test
  void shapes() throws IOException {
    try (Project project = new Project()) {
      project
          .source()
          .run(
              "CREATE TABLE box (id int PRIMARY KEY, size int); CREATE TABLE item (id int PRIMARY"
                  + " KEY, box_id int, weight int)");
      project.pipeline(
          """
          tables:
            packed: {select: "SELECT b.id AS box, i.id AS item FROM box b LEFT JOIN item i ON i.box_id = b.id", key: [box, item]}
            empty: {select: "SELECT id FROM box b WHERE NOT EXISTS (SELECT FROM item i WHERE i.box_id = b.id)", key: [id]}
            totals: {select: "SELECT box_id, sum(weight) AS weight FROM item GROUP BY 1", key: [box_id]}
            ranked: {select: "SELECT id, rank() OVER (PARTITION BY box_id ORDER BY weight) FROM item", key: [id]}
            heaviest: {select: "SELECT box_id, weight FROM totals ORDER BY weight DESC LIMIT 10", key: [box_id]}
          """);
      compare(project, "shapes.txt");
    }
  }

  private static void compare(Project project, String name) throws IOException {
    String printed = project.run("plan", "--sql").succeeds().out();
    if ("write".equals(System.getProperty("starfeed.golden"))) {
      Files.createDirectories(FOLDER);
      Files.writeString(FOLDER.resolve(name), printed);
    }
    // Versions of PostgreSQL indent a query differently.
    assertThat(printed).isEqualToNormalizingWhitespace(Files.readString(FOLDER.resolve(name)));
  }
}

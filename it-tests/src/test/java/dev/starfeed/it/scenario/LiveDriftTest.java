package dev.starfeed.it.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.rig.Await;
import dev.starfeed.it.rig.Database;
import dev.starfeed.it.rig.Project;
import dev.starfeed.it.rig.Running;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A running loader follows its source's schema without a restart. */
class LiveDriftTest {
  private static final List<String> CHANGES =
      List.of(
          "ALTER TABLE item ADD note text; UPDATE item SET note = 'n'",
          "ALTER TABLE item ADD kg int DEFAULT 40",
          "ALTER TABLE item ALTER kg TYPE bigint; UPDATE item SET kg = 5000000000 WHERE id = 1",
          "ALTER TABLE item ALTER kg TYPE bigint USING kg + 1",
          "ALTER TYPE hue ADD VALUE 'teal'; UPDATE item SET hue = 'teal' WHERE id = 1",
          "ALTER TYPE hue RENAME VALUE 'red' TO 'ruby'",
          "ALTER TABLE item RENAME note TO remark; UPDATE item SET remark = 'r'",
          "ALTER TABLE item DROP remark, ADD remark int",
          "CREATE TABLE item_1 (LIKE item); INSERT INTO item_1 VALUES (11); ALTER TABLE item ATTACH"
              + " PARTITION item_1 DEFAULT",
          "ALTER TABLE item DETACH PARTITION item_1",
          "BEGIN; ALTER TABLE item RENAME TO old; CREATE TABLE item (LIKE old INCLUDING ALL);"
              + " INSERT INTO item SELECT * FROM old WHERE id = 1; COMMIT");

  @Test
  void followsEachChangeAndKeepsEveryVersion() {
    try (Project project = new Project()) {
      Database source = project.source();
      source.run(
          """
          CREATE TYPE hue AS ENUM ('red');
          CREATE TABLE item (id int PRIMARY KEY, tier int, hue hue) PARTITION BY RANGE (id);
          CREATE TABLE item_0 PARTITION OF item FOR VALUES FROM (0) TO (10);
          INSERT INTO item VALUES (1, 0, 'red'), (2, 0, 'red')
          """);
      project.pipeline(
          """
          tables:
            item: {from: item}
          dimensions:
            dim_item: {from: item, history: [tier]}
          """);
      Running loader = project.start("run", "--listen", "127.0.0.1:0");
      project.warehouse().await("SELECT count(*) FROM item", "2");
      String step = "UPDATE item SET tier = tier + 1 WHERE id = 1;";
      for (String change : CHANGES) {
        source.run(step + change + ";" + step);
        Await.until(
            () ->
                assertThat(project.warehouse().sortedRows("TABLE item"))
                    .as("after %s:%n%s", change, loader.err())
                    .isEqualTo(source.sortedRows("TABLE item")));
      }
      assertThat(
              project.warehouse().run("SELECT tier FROM dim_item WHERE id = 1 ORDER BY valid_from"))
          .isEqualTo(
              IntStream.rangeClosed(0, 2 * CHANGES.size()).mapToObj(String::valueOf).toList());
      loader.stop().succeeds();
    }
  }
}

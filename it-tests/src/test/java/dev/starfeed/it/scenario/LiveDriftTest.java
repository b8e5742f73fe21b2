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
          "ALTER TABLE item ADD twin bigint; UPDATE item SET twin = tier",
          "BEGIN; UPDATE item SET twin = tier; ALTER TABLE item DROP tier; ALTER TABLE item RENAME"
              + " twin TO tier; COMMIT",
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
  void rowsThatMoveOrRetireOpenNoVersion() {
    try (Project project = new Project()) {
      Database source = project.source();
      source.run(
          """
          CREATE TABLE item (id int PRIMARY KEY, tier int) PARTITION BY RANGE (id);
          CREATE TABLE rest PARTITION OF item DEFAULT;
          INSERT INTO item VALUES (1, 1), (11, 10)
          """);
      project.pipeline(
          """
          dimensions:
            dim_sum: {select: "SELECT id % 10 AS id, sum(tier) AS tier FROM item GROUP BY 1", key: [id], history: all}
          """);
      Running loader = project.start("run", "--listen", "127.0.0.1:0");
      String history = "SELECT string_agg(tier::text, ' ' ORDER BY valid_from) FROM dim_sum";
      project.warehouse().await(history, "11");
      source.run(
          """
          UPDATE item SET tier = 2 WHERE id = 1;
          BEGIN; CREATE TABLE low (LIKE item INCLUDING ALL);
          WITH moved AS (DELETE FROM rest WHERE id < 10 RETURNING *) INSERT INTO low TABLE moved;
          ALTER TABLE item ATTACH PARTITION low FOR VALUES FROM (0) TO (10); COMMIT;
          UPDATE item SET tier = 20 WHERE id = 11
          """);
      project.warehouse().await(history, "11 12 22");
      source.run(
          """
          BEGIN; CREATE TABLE fresh (LIKE item INCLUDING ALL); INSERT INTO fresh TABLE item;
          ALTER TABLE item RENAME TO retired; ALTER TABLE fresh RENAME TO item; COMMIT;
          UPDATE retired SET tier = 99; TRUNCATE retired; UPDATE item SET tier = 3 WHERE id = 1
          """);
      project.warehouse().await(history, "11 12 22 23");
      loader.stop().succeeds();
    }
  }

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

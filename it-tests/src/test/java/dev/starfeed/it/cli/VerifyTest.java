package dev.starfeed.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.starfeed.it.rig.Project;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class VerifyTest {
  @AutoClose private final Project project = new Project();

  @Test
  void showsColumnsAndBothValuesWithinBounds() {
    List<String> wide = IntStream.range(0, 12).mapToObj(i -> "c" + i).toList();
    project
        .source()
        .run(
            """
            CREATE TABLE item (id numeric PRIMARY KEY, note text, doc json, %s);
            INSERT INTO item (id, note) VALUES (1, 'a'), (2, repeat('x', 300) || 'one' || repeat('y', 300)), (3, ''), (4, ''), (5, '');
            CREATE TABLE bag (word text);
            ALTER TABLE bag REPLICA IDENTITY FULL;
            INSERT INTO bag VALUES ('twice'), ('twice'), (repeat('z', 5000));
            """
                .formatted(wide.stream().map(c -> c + " int").collect(Collectors.joining(", "))));
    project.pipeline("tables: {item: {from: item}, bag: {from: bag}}");
    project.run("run", "--once").succeeds();
    project
        .warehouse()
        .run(
            """
            UPDATE item SET note = NULL, doc = E'[\\n1]' WHERE id = 1;
            UPDATE item SET note = replace(note, 'one', 'two') WHERE id = 2;
            UPDATE item SET id = 9 WHERE id = 3;
            UPDATE item SET %s WHERE id = 4;
            UPDATE item SET id = 5.00 WHERE id = 5;
            UPDATE bag SET word = 'twice';
            """
                .formatted(wide.stream().map(c -> c + " = 0").collect(Collectors.joining(", "))));
    String lead = "..." + "x".repeat(20);
    String tail = "y".repeat(77) + "...";
    assertThat(project.run("verify").exits(1).out())
        .contains(
            """
              {"id": 1}
                note: expected 'a', found NULL
                doc: expected NULL, found '[\\n1]'
            """,
            "note: expected '%sone%s', found '%stwo%s'".formatted(lead, tail, lead, tail),
            "{\"id\": 3} is missing",
            "{\"id\": 9} should not be there",
            "c9: expected NULL, found '0'\n    and 2 more columns",
            "id: expected '5', found '5.00'",
            "{\"row\": \"(twice)\"}: expected 2 rows, found 3",
            "zzz... is missing")
        .doesNotContain("z".repeat(600), "leaves open");
  }

  @Test
  void blamesAnOpenAnswerOnlyWhereItAccountsForTheDifference() throws IOException {
    project
        .source()
        .run(
            """
            CREATE TABLE visit (id int PRIMARY KEY, guest int, day int, spent float8);
            INSERT INTO visit VALUES (1, 7, 1, 0.1), (2, 7, 1, 0.2), (3, 8, 1, 1), (4, 8, 2, 2);
            """);
    // Each select gives k and v. The guest 7 has a tie, and the guest 8 has none.
    Map<String, String> selects = new LinkedHashMap<>();
    String numbered = "SELECT id AS k, row_number() OVER %s AS v FROM visit";
    selects.put("tied", numbered.formatted("(PARTITION BY guest ORDER BY day)"));
    selects.put("named", numbered.formatted("w") + " WINDOW w AS (PARTITION BY guest)");
    selects.put("total", numbered.formatted("(PARTITION BY guest ORDER BY day, id)"));
    selects.put("elsewhere", numbered.formatted("(PARTITION BY guest ORDER BY day)"));
    selects.put(
        "other_column",
        "SELECT id AS k, day AS v, row_number() OVER (ORDER BY day) AS n FROM visit");
    selects.put(
        "grouped",
        "SELECT guest AS k, row_number() OVER (ORDER BY count(*)) AS v FROM visit GROUP BY guest");
    selects.put(
        "running", "SELECT id AS k, sum(id) OVER (ORDER BY day ROWS 9 PRECEDING) AS v FROM visit");
    selects.put(
        "picked", "SELECT DISTINCT ON (guest) guest AS k, id AS v FROM visit ORDER BY guest, day");
    selects.put("limited", "SELECT 1 AS k, id AS v FROM visit ORDER BY day LIMIT 1");
    selects.put("listed", "SELECT guest AS k, (array_agg(id))[1] AS v FROM visit GROUP BY guest");
    selects.put(
        "joined",
        "SELECT guest AS k, string_agg(id::text, '' ORDER BY day)::int AS v FROM visit GROUP BY 1");
    selects.put(
        "sorted",
        "SELECT guest AS k, string_agg(id::text, '' ORDER BY id)::int AS v FROM visit GROUP BY 1");
    selects.put("floats", "SELECT guest AS k, sum(spent) AS v FROM visit GROUP BY guest");
    StringBuilder file = new StringBuilder("tables:\n");
    selects.forEach(
        (name, select) ->
            file.append("  %s: {select: \"%s\", key: [k]}\n".formatted(name, select)));
    project.pipeline(file.toString());
    project.run("run", "--once").succeeds();
    for (String name : selects.keySet()) {
      project
          .warehouse()
          .run(
              switch (name) {
                case "floats" -> "UPDATE floats SET v = 0.3 WHERE k = 7";
                case "elsewhere" -> "UPDATE elsewhere SET v = 99 WHERE k = 3";
                default -> "UPDATE " + name + " SET v = 99 WHERE k IN (1, 7)";
              });
    }

    Map<String, String> causes = new LinkedHashMap<>();
    String report = project.run("verify", "--json").exits(1).out();
    for (JsonNode difference : new ObjectMapper().readTree(report).get("found")) {
      assertThat(difference.findValuesAsText("confirmed")).as(report).doesNotContain("false");
      causes.put(
          difference.get("table").asText(),
          String.join("; ", difference.get("causes").findValuesAsText("what")));
    }
    assertThat(causes)
        .containsOnly(
            Map.entry("tied", "a tie in the ORDER BY of row_number()"),
            Map.entry("named", "row_number() over a window with no ORDER BY"),
            Map.entry("total", ""),
            Map.entry("elsewhere", ""),
            Map.entry("other_column", ""),
            Map.entry("grouped", "a tie in the ORDER BY of row_number()"),
            Map.entry("running", "a tie in the ORDER BY of sum()"),
            Map.entry("picked", "a tie in the ORDER BY of DISTINCT ON"),
            Map.entry("limited", "a tie in the ORDER BY of LIMIT"),
            Map.entry("listed", "array_agg() with no ORDER BY"),
            Map.entry("joined", "a tie in the ORDER BY of string_agg()"),
            Map.entry("sorted", ""),
            Map.entry(
                "floats", "a sum of floats, whose last digits depend on the order of its rows"));
  }
}

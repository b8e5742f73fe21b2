package dev.starfeed.it.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Sets;
import dev.starfeed.it.rig.Outcome;
import dev.starfeed.it.rig.Project;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.assertj.core.api.SoftAssertions;

/**
 * Random queries under random changes. Each is kept as a table, as a dimension with history, and as
 * the input of an aggregate, and is compared with what the source itself answers.
 */
public final class RandomStar {
  private static final int TRANSACTIONS_PER_BATCH = 6;
  private static final String DELETED = " (deleted)";
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Project project;
  private final RandomChanges changes;

  /** Makes the source's tables. */
  public RandomStar(Project project, long seed) {
    this.project = project;
    this.changes = new RandomChanges(seed);
    project.source().run(RandomChanges.TABLES + changes.firstRows());
  }

  /** Whether the warehouse knows all that a seed's query uses. */
  public boolean takes(long seed) {
    project.pipeline("tables:\n" + new Subject(seed).tables());
    return project.run("plan").status() == 0;
  }

  public void staysEqual(List<Long> seeds, int batches) throws SQLException, IOException {
    List<Subject> subjects = seeds.stream().map(Subject::new).toList();
    project.pipeline(
        subjects.stream().map(Subject::tables).collect(joining("", "tables:\n", ""))
            + subjects.stream().map(Subject::dimension).collect(joining("", "dimensions:\n", "")));
    Set<String> perTransaction = new HashSet<>();
    for (JsonNode table :
        JSON.readTree(project.run("plan", "--json").succeeds().out()).get("tables")) {
      if (table.get("notes").toString().contains("gets one version for each source transaction")) {
        perTransaction.add(table.get("name").asText());
      }
    }
    assertThat(perTransaction).as("the dimensions whose history is compared").isNotEmpty();
    try (Connection source = project.source().connect()) {
      rows(source, "SELECT set_config('jit', 'off', false)");
      for (int batch = 0; batch <= batches; batch++) {
        for (int i = 0; i < (batch == 0 ? 1 : TRANSACTIONS_PER_BATCH); i++) {
          try (Statement statement = source.createStatement()) {
            statement.execute(batch == 0 ? "SELECT" : changes.transaction());
          }
          for (Subject subject : subjects) {
            subject.observe(source);
          }
        }
        Outcome outcome = project.run("run", "--once");
        assertThat(outcome.status()).as(outcome.printed()).isIn(0, 3);
        JsonNode rejects = JSON.readTree(project.run("rejects", "--json").out());
        SoftAssertions softly = new SoftAssertions();
        try (Connection warehouse = project.warehouse().connect()) {
          for (Subject subject : subjects) {
            subject.compare(warehouse, rejects, perTransaction, softly, batch);
          }
        }
        softly.assertAll();
      }
    }
    assertThat(project.run("plan").succeeds().out()).doesNotContain("unread");
  }

  private static List<String> rows(Connection connection, String query) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      while (result.next()) {
        rows.add(result.getString(1));
      }
    }
    return rows;
  }

  /** One query, and a model of its table and its history that knows only the source's answers. */
  private static final class Subject {
    private final long seed;
    private final RandomQuery query;
    private final String key;
    private final ListMultimap<String, String> versions =
        MultimapBuilder.treeKeys().arrayListValues().build();
    private ListMultimap<String, String> now = MultimapBuilder.treeKeys().arrayListValues().build();

    Subject(long seed) {
      this.seed = seed;
      this.query = RandomQuery.of(seed);
      this.key = String.join(", ", query.key());
    }

    String tables() {
      return "  t%d: {select: \"%s\", key: [%s]}\n".formatted(seed, query.sql(), key)
          + "  sum%d: {select: \"SELECT x, count(*) AS n, sum(y) AS total FROM t%d GROUP BY x\", key: [x]}\n"
              .formatted(seed, seed);
    }

    String dimension() {
      return "  dim%d: {select: \"%s\", key: [%s], history: [x, y]}\n"
          .formatted(seed, query.sql(), key);
    }

    private ListMultimap<String, String> read(Connection connection, String value, String rest)
        throws SQLException {
      ListMultimap<String, String> byKey = MultimapBuilder.treeKeys().arrayListValues().build();
      for (String row :
          rows(
              connection,
              "SELECT concat(ROW(%s), '=', ROW(x, y), %s) FROM %s".formatted(key, value, rest))) {
        byKey.put(row.substring(0, row.indexOf('=')), row.substring(row.indexOf('=') + 1));
      }
      return byKey;
    }

    void observe(Connection source) throws SQLException {
      now = read(source, "''", "(" + query.sql() + ") AS q");
      for (String member : Sets.union(now.keySet(), versions.keySet()).immutableCopy()) {
        String last = Iterables.getLast(versions.get(member), "");
        List<String> rows = now.get(member);
        String state = rows.isEmpty() ? last.replace(DELETED, "") + DELETED : rows.get(0);
        boolean unknownMember = member.matches("\\(,*\\)");
        if (rows.size() <= 1 && !unknownMember && !state.equals(last)) {
          versions.put(member, state);
        }
      }
    }

    void compare(
        Connection warehouse,
        JsonNode rejects,
        Set<String> perTransaction,
        SoftAssertions softly,
        int batch)
        throws SQLException, IOException {
      String about =
          "seed %d after batch %d: %s".formatted(seed, batch, query.sql()).replace("%", "%%");
      Set<String> doubled = Maps.filterValues(now.asMap(), rows -> rows.size() > 1).keySet();
      List<String> rejected = new ArrayList<>();
      for (JsonNode reject : rejects) {
        if (reject.get("target").asText().equals("t" + seed)) {
          JsonNode held = JSON.readTree(reject.get("key").asText());
          rejected.add(
              query.key().stream()
                  .map(column -> held.path(column).asText(""))
                  .collect(joining(",", "(", ")")));
        }
      }
      softly
          .assertThat(rejected)
          .as("rejects of " + about)
          .containsExactlyInAnyOrderElementsOf(doubled);
      softly
          .assertThat(
              Maps.filterKeys(
                  read(warehouse, "''", "t" + seed).asMap(), member -> !doubled.contains(member)))
          .as(about)
          .isEqualTo(Maps.filterKeys(now.asMap(), member -> !doubled.contains(member)));
      softly
          .assertThat(rows(warehouse, "SELECT ROW(x, n, total)::text FROM sum" + seed))
          .as("the aggregate over " + about)
          .containsExactlyInAnyOrderElementsOf(
              rows(
                  warehouse,
                  "SELECT ROW(x, count(*), sum(y))::text FROM t" + seed + " GROUP BY x"));
      if (perTransaction.contains("dim" + seed)) {
        softly
            .assertThat(
                read(
                    warehouse,
                    "CASE WHEN is_deleted THEN '" + DELETED + "' END",
                    "dim" + seed + " WHERE NOT is_inferred ORDER BY valid_from"))
            .as("history of " + about)
            .isEqualTo(versions);
      }
    }
  }
}

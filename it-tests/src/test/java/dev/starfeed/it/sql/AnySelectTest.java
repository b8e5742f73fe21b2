package dev.starfeed.it.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Sets;
import dev.starfeed.ddl.model.Star;
import dev.starfeed.ddl.plan.Plan;
import dev.starfeed.it.rig.Outcome;
import dev.starfeed.it.rig.Project;
import dev.starfeed.loader.warehouse.Stored;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random queries under random changes. Each is kept as a table, as a dimension with history, and as
 * the input of an aggregate, and is compared with what the source itself answers.
 *
 * <p>{@code -Dstarfeed.seeds=1-2000} runs other seeds.
 */
class AnySelectTest {
  private static final int SEEDS_PER_PIPELINE = 20;
  private static final int BATCHES = 4;
  private static final int TRANSACTIONS_PER_BATCH = 6;
  private static final String DELETED = " (deleted)";

  private static List<Long> range() {
    return Splitter.on('-')
        .splitToStream(System.getProperty("starfeed.seeds", "1-60"))
        .map(Long::valueOf)
        .toList();
  }

  static LongStream firstSeeds() {
    // Seeds from 601 hold a query whose statements once outgrew the server's limits.
    return LongStream.concat(
            LongStream.of(601),
            LongStream.iterate(
                range().get(0), seed -> seed <= range().get(1), seed -> seed + SEEDS_PER_PIPELINE))
        .distinct();
  }

  @ParameterizedTest(name = "seeds from {0}")
  @MethodSource("firstSeeds")
  void staysEqualToThePlainQuery(long firstSeed) throws SQLException {
    List<Subject> subjects =
        LongStream.range(firstSeed, firstSeed + SEEDS_PER_PIPELINE).mapToObj(Subject::new).toList();
    RandomChanges changes = new RandomChanges(firstSeed);
    try (Project project = new Project();
        Connection source = project.source().connect();
        Connection warehouse = project.warehouse().connect()) {
      project.source().run(RandomChanges.TABLES + changes.firstRows());
      project.pipeline(
          subjects.stream().map(Subject::tables).collect(joining("", "tables:\n", ""))
              + subjects.stream()
                  .map(Subject::dimension)
                  .collect(joining("", "dimensions:\n", "")));
      rows(source, "SELECT set_config('jit', 'off', false)");
      for (int batch = 0; batch <= BATCHES; batch++) {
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
        Plan plan =
            new Plan(
                Stored.read(
                        rows(warehouse, "SELECT star FROM dw_starfeed.pipeline").get(0), Star.class)
                    .orElseThrow());
        SoftAssertions softly = new SoftAssertions();
        for (Subject subject : subjects) {
          subject.compare(warehouse, plan, softly, batch);
        }
        softly.assertAll();
      }
    }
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

    void compare(Connection warehouse, Plan plan, SoftAssertions softly, int batch)
        throws SQLException {
      String about =
          "seed %d after batch %d: %s".formatted(seed, batch, query.sql()).replace("%", "%%");
      Set<String> doubled = Maps.filterValues(now.asMap(), rows -> rows.size() > 1).keySet();
      String rejectedKey =
          query.key().stream().map(column -> "key ->> '" + column + "'").collect(joining(", "));
      softly
          .assertThat(
              rows(
                  warehouse,
                  "SELECT ROW(%s)::text FROM dw_starfeed.rejects WHERE target = 't%d'"
                      .formatted(rejectedKey, seed)))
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
      if (plan.upkeep("dim" + seed).perTransaction()) {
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

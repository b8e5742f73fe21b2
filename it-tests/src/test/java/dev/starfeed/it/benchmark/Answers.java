package dev.starfeed.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.rig.Database;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What queries on a warehouse must give, as worked out on the source without Starfeed. */
final class Answers {
  private final Map<String, String> wanted = new LinkedHashMap<>();

  /** Each table has the source's rows. */
  static Answers copyOf(Database source, List<String> tables) {
    Answers answers = new Answers();
    tables.forEach(table -> answers.sameRows("TABLE " + table, source, "TABLE " + table));
    return answers;
  }

  Answers sameRows(String query, Database source, String sourceQuery) {
    return value(digest(query), source.value(digest(sourceQuery)));
  }

  Answers value(String query, String value) {
    wanted.put(query, value);
    return this;
  }

  void check(Database warehouse) {
    wanted.forEach((query, value) -> assertThat(warehouse.value(query)).as(query).isEqualTo(value));
  }

  private static String digest(String query) {
    return "SET work_mem = '128MB'; SET jit = off;"
        + " SELECT count(*), sum(hash_record(whole)) FROM (%s) whole".formatted(query);
  }
}

package dev.starfeed.loader.batch;

import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.ddl.statement.Rejects;
import dev.starfeed.loader.warehouse.Session;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Which targets have rejects, so that the others need not look. */
final class Held {
  private final Set<String> inPart = new HashSet<>();
  private final Set<String> wholly = new HashSet<>();

  Held(Session session, Layout layout) {
    session
        .rows(
            Sql.of(
                "SELECT target, count(CASE WHEN key = '{}' THEN 1 END) FROM ${rejects} WHERE source"
                    + " IS NULL GROUP BY 1",
                layout.own(Rejects.TABLE)),
            row -> Map.entry(row.text(1), row.number(2) > 0))
        .forEach(target -> (target.getValue() ? wholly : inPart).add(target.getKey()));
  }

  boolean any(String target) {
    return inPart.contains(target) || wholly.contains(target);
  }

  boolean wholly(String target) {
    return wholly.contains(target);
  }

  void noteKeys(String target) {
    inPart.add(target);
  }

  void noteWhole(String target) {
    wholly.add(target);
  }

  void noteCleared(String target) {
    inPart.remove(target);
    wholly.remove(target);
  }
}

package dev.starfeed.loader.warehouse;

import com.google.common.collect.Lists;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.plan.WorkTable;
import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.ddl.statement.ClosedVersions;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Fails the caller's transaction if it changes a history column of a closed version. A trigger does
 * that where the warehouse has triggers; elsewhere checksums are taken around the writes.
 */
public record HistoryGuard(Session session) {
  public static Problem violation(String dimension) {
    return Problem.stopped(
        "Past versions of " + dimension + " would have changed, and nothing was committed",
        dimension,
        "If a trigger or a rule of yours writes to that table, remove it. Otherwise this is a fault"
            + " in Starfeed: please report it, with the last change to the source or the file");
  }

  /** Runs what a user has asked for, or what is checked in another way. */
  public void lifted(Runnable work) {
    set("off");
    work.run();
    set("on");
  }

  private void set(String value) {
    if (session.dialect().procedural()) {
      session.defer(
          Sql.of(
              "SET LOCAL ${setting} = ${value}",
              new Sql(ClosedVersions.GUARD_SETTING),
              new Sql(value)));
    }
  }

  /** Runs writes to a dimension that leave the versions which they open in a work table. */
  public void watching(Target dimension, WorkTable opened, Runnable writes) {
    if (session.dialect().procedural()) {
      writes.run();
      return;
    }
    ClosedVersions closed = new ClosedVersions(session.layout(), dimension);
    List<Sql> values =
        List.of(session.dialect().text(Lists.transform(closed.guardedColumns(), Sql::name)));
    List<String> before = checksums(closed.checksums(dimension.surrogateKey(), values), 1);
    writes.run();
    if (!before.isEmpty() && !before.equals(checksums(closed.checksumsBeside(opened, values), 1))) {
      throw violation(dimension.name()).exception();
    }
  }

  /** Reads a row of so many checksums. It is empty if no version is closed. */
  public List<String> checksums(Sql query, int count) {
    return session
        .rows(
            query,
            row ->
                row.isNull(1)
                    ? List.<String>of()
                    : IntStream.rangeClosed(1, count)
                        .mapToObj(i -> Long.toString(row.number(i)))
                        .toList())
        .get(0);
  }
}

package dev.starfeed.loader.postgres;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.plan.Index;
import dev.starfeed.ddl.plan.KeyFunction;
import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.plan.Plan;
import dev.starfeed.ddl.plan.TargetInput;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.ddl.statement.ClosedVersions;
import dev.starfeed.loader.warehouse.Fixtures;
import dev.starfeed.loader.warehouse.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The indexes, functions and triggers that a plan needs, and no others of Starfeed's. */
final class PostgresFixtures implements Fixtures {
  private final Session session;
  private final Plan plan;
  private final Layout layout;
  private final PostgresCatalog catalog;

  PostgresFixtures(PostgresSession session, Plan plan) {
    this.session = session;
    this.plan = plan;
    this.layout = plan.layout();
    this.catalog = session.catalog();
  }

  @Override
  public void dropSpareIndexes() {
    Map<String, String> wanted = new HashMap<>();
    plan.indexes().forEach(index -> wanted.put(index.name(), index.table()));
    for (String schema : List.of(layout.schema(), layout.ownSchema())) {
      Map<String, String> present = catalog.ownIndexes(schema);
      present.forEach(
          (index, table) -> {
            if (table.equals(wanted.get(index))) {
              return;
            }
            boolean kept =
                schema.equals(layout.schema())
                    ? plan.star().target(table).isPresent()
                    : plan.star().mirror(table).isPresent();
            if (kept) {
              session.run(Sql.of("DROP INDEX ${index}", Sql.name(schema, index)));
            } else if (wanted.containsKey(index)) {
              // A user has renamed the target, and its successor needs the index's name.
              session.run(
                  Sql.of(
                      "ALTER INDEX ${index} RENAME TO ${spare}",
                      Sql.name(schema, index),
                      Sql.name(Sql.fitted(index + "_" + Sql.digest(present.toString())))));
            }
          });
    }
  }

  @Override
  public void installFunctions() {
    Map<String, String> spare = new HashMap<>(catalog.functions(layout.ownSchema()));
    for (KeyFunction function : plan.keyFunctions()) {
      if (spare.remove(function.name()) == null) {
        session.run(
            function.create(
                session
                    .string(function.resultType(plan.input(function.input()).table()))
                    .orElseThrow()));
      }
    }
    for (TargetInput input : plan.targetInputs()) {
      spare.remove(input.noteFunction());
      session.run(input.createTriggers());
    }
    for (ClosedVersions closed : guarded()) {
      spare.remove(closed.guardFunction());
      session.run(closed.createGuard());
    }
    spare
        .values()
        .forEach(
            signature ->
                session.run(Sql.of("DROP FUNCTION ${function} CASCADE", new Sql(signature))));
  }

  private List<ClosedVersions> guarded() {
    return plan.star().targets().stream()
        .filter(Target::versioned)
        .map(target -> new ClosedVersions(layout, target))
        .toList();
  }

  @Override
  public void createIndexes(Predicate<Index> picked) {
    Set<String> existing =
        Sets.union(
            catalog.ownIndexes(layout.schema()).keySet(),
            catalog.ownIndexes(layout.ownSchema()).keySet());
    for (Index index : plan.indexes()) {
      if (picked.test(index) && !existing.contains(index.name())) {
        if (index.optional()) {
          session.succeeds(index.create());
        } else {
          session.run(index.create());
        }
      }
    }
  }

  @Override
  public boolean lacksSafeguard() {
    return lacksKeyIndex() || lacksGuard();
  }

  private boolean lacksGuard() {
    List<String> functions = Lists.transform(guarded(), ClosedVersions::guardFunction);
    return !functions.isEmpty()
        && !catalog.functions(layout.ownSchema()).keySet().containsAll(functions);
  }

  private boolean lacksKeyIndex() {
    Map<String, String> present = catalog.ownIndexes(layout.schema());
    return plan.star().targets().stream()
        .flatMap(target -> plan.keyIndex(target).stream())
        .anyMatch(index -> !index.table().equals(present.get(index.name())));
  }
}

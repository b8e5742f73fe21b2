package dev.starfeed.spark.lake;

import com.google.common.collect.ImmutableMap;
import dev.starfeed.ddl.plan.Plan;
import dev.starfeed.ddl.plan.WorkTable;
import dev.starfeed.ddl.statement.NullPattern;
import dev.starfeed.loader.warehouse.Workspace;
import dev.starfeed.loader.warehouse.Written;
import dev.starfeed.staging.landing.Landing;
import java.util.List;
import java.util.Map;

/** Work tables in the landing zone, which a batch's changes reach as Parquet files. */
record LakeWorkspace(LakeSession session, WorkFiles files) implements Workspace {
  @Override
  public Landing.Sink sink() {
    return new Parcels(this, session.warehouse().packer());
  }

  @Override
  public void beginBatch(Plan plan) {
    if (Breadth.allowsRanges(plan)) {
      session.allowRanges();
    }
  }

  @Override
  public void open(WorkTable table) {
    if (!files.has(Command.parts(table.name()))) {
      empty(table);
    }
  }

  @Override
  public void empty(WorkTable table) {
    files.create(table.name(), table.columns(), table.compared());
  }

  @Override
  public void emptyAll() {
    files.forgetAll();
  }

  /** Spark joins NULLs as values just as well, but then carries no range across the join. */
  @Override
  public List<NullPattern> patterns(WorkTable table, List<String> columns) {
    return List.of(
        files.table(Command.parts(table.name())).lacksNulls(columns)
            ? NullPattern.noNulls(columns)
            : NullPattern.any(columns));
  }

  @Override
  public Map<String, Written> counting(Plan plan, Runnable work) {
    Map<String, Written> written = session.transaction().written();
    written.clear();
    work.run();
    return ImmutableMap.copyOf(written);
  }
}

package dev.starfeed.loader.batch;

import dev.starfeed.ddl.plan.MirrorInput;
import dev.starfeed.ddl.plan.Plan;
import dev.starfeed.ddl.source.Capture;
import dev.starfeed.ddl.source.ReferentialAction;
import dev.starfeed.ddl.source.TableName;
import dev.starfeed.ddl.statement.Cascades;
import dev.starfeed.ddl.statement.Staging;
import dev.starfeed.loader.warehouse.Checkpoint;
import dev.starfeed.loader.warehouse.Session;
import dev.starfeed.loader.warehouse.Workspace;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the source's foreign keys did in one batch.
 *
 * @param staged how many changes that has added to each staging table that it reached
 * @param doubted the tables that need a new copy to be certain
 */
record CascadeReplay(Map<TableName, Long> staged, Set<TableName> doubted) {
  private static final Logger LOG = LoggerFactory.getLogger(CascadeReplay.class);

  /** Call it once the staged changes are whole, and before any has reached its mirror. */
  static CascadeReplay run(Workspace workspace, Plan plan, Checkpoint through) {
    Session session = workspace.session();
    List<Capture> captures = plan.star().capturesOf(through.source());
    List<String> setOff = session.strings(Cascades.findActions());
    List<MirrorInput> tables =
        captures.stream()
            .filter(
                capture -> capture.actions().stream().anyMatch(it -> setOff.contains(it.name())))
            .flatMap(capture -> ReferentialAction.family(capture.name(), captures).stream())
            .distinct()
            .map(plan::mirror)
            .toList();
    for (MirrorInput table : tables) {
      workspace.open(new Staging(table).table());
      workspace.fill(Cascades.versions(table), List.of(Cascades.fillVersions(table)));
    }
    session.run(new Cascades(tables).replay(through.transaction()));

    CascadeReplay replay = new CascadeReplay(new LinkedHashMap<>(), new HashSet<>());
    for (MirrorInput table : tables) {
      Capture capture = table.mirror().capture();
      long rows = workspace.fill(new Staging(table).table(), List.of(Cascades.stage(table)));
      if (rows > 0) {
        // Roughly what the replay has added, so that the work tables are truncated in time.
        workspace.added(Cascades.versions(table), rows);
        workspace.added(Cascades.QUEUE, rows);
        replay.staged.put(capture.name(), rows);
      }
      if (capture.actions().stream().anyMatch(action -> !action.collations().isEmpty())
          && session.finds(Cascades.findDoubted(table))) {
        LOG.info(
            "Table {} needs a new copy: only the source can tell whether a row refers to a key in"
                + " another spelling",
            capture.name());
        replay.doubted.addAll(ReferentialAction.family(capture.name(), captures));
      }
    }
    return replay;
  }
}

package dev.starfeed.loader.batch;

import dev.starfeed.ddl.plan.MirrorInput;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.ddl.statement.Dedupe;
import dev.starfeed.ddl.statement.Staging;
import dev.starfeed.loader.warehouse.Session;
import dev.starfeed.staging.landing.Landing;
import java.util.List;

/** Brings one mirror up to date from its staging table. */
final class Mirrors {
  private Mirrors() {}

  /** Whether the mirror changed. Its delta then says how. */
  static boolean apply(Workspace workspace, MirrorInput mirror, Landing.Tally landed) {
    Session session = workspace.session();
    Staging staging = new Staging(mirror);
    workspace.added(staging.table(), landed.rows());
    List<Sql> parsing = staging.parseRetyped();
    session.run(parsing);
    if (landed.unsent() || !parsing.isEmpty()) {
      for (String column : session.strings(staging.findUnsent())) {
        Sql fill = staging.fillUnsent(Integer.parseInt(column));
        while (session.run(fill) > 0) {
          // Each round follows one more change of key.
        }
      }
    }
    staging.generate().ifPresent(session::run);
    if (mirror.bag()) {
      session.run(staging.numberCopies());
    }
    if (landed.truncates() > 0) {
      workspace.fill(staging.table(), staging.expandTruncates());
    }
    Dedupe dedupe = new Dedupe(mirror);
    if (workspace.fill(mirror.delta(), List.of(dedupe.intoDelta())) == 0) {
      return false;
    }
    workspace.wrote(
        mirror.table(), session.run(List.of(dedupe.mergeMirror(), dedupe.extendMirror())));
    return true;
  }
}

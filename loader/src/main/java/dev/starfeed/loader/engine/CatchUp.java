package dev.starfeed.loader.engine;

import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.loader.load.Load;
import dev.starfeed.loader.load.Request;
import dev.starfeed.loader.load.Survey;
import dev.starfeed.loader.load.Workbench;
import dev.starfeed.loader.verify.Verifier;
import dev.starfeed.loader.verify.VerifyReport;
import java.util.Optional;

/** Brings the star up to date with the file and the sources, by changes or else by a load. */
final class CatchUp {
  private static final int MAX_LOADS_IN_A_ROW = 10;

  private final Freshness freshness;

  /** Under {@code mode: full} a process reloads once before it follows. */
  private boolean reloaded;

  CatchUp(Freshness freshness) {
    this.freshness = freshness;
  }

  /** Loads all that the sources have committed, and returns how many rejects are listed. */
  long toPresent(Workbench bench, Request request) {
    Survey survey = new Survey(bench);
    if (request.equals(Request.NONE)
        && survey.upToDate()
        && new Follower(bench, survey, freshness).catchUp()) {
      return bench.state().rejects().count();
    }
    boolean reachedPresent =
        load(
            bench,
            request.equals(Request.NONE) && survey.upToDate() ? new Survey(bench) : survey,
            request);
    return reachedPresent ? bench.state().rejects().count() : toPresent(bench, Request.NONE);
  }

  private boolean load(Workbench bench, Survey survey, Request request) {
    boolean reachedPresent =
        new Load(bench, survey, LostLogs.mending(bench.file(), survey, request)).run();
    reloaded = true;
    bench.session().maintain();
    if (!bench.state().staleMirrors().isEmpty()) {
      new Load(bench, new Survey(bench), Request.NONE).run();
    }
    bench
        .state()
        .checkpoints()
        .values()
        .forEach(checkpoint -> freshness.note(checkpoint.source(), checkpoint.sourceTime()));
    return reachedPresent;
  }

  /** A survey under which changes can be loaded, after whatever load that takes. */
  Survey current(Workbench bench) {
    Survey survey = new Survey(bench);
    for (int loads = 0;
        bench.file().fullMode()
            ? !reloaded || !survey.plan().star().equals(survey.stored())
            : !survey.upToDate();
        loads++) {
      if (loads == MAX_LOADS_IN_A_ROW) {
        throw Problem.outage(
                "The sources' tables have changed again during each of "
                    + loads
                    + " loads in a row",
                "sources",
                "Run again once their migrations have ended")
            .exception();
      }
      load(bench, survey, Request.NONE);
      survey = new Survey(bench);
    }
    return survey;
  }

  VerifyReport verify(Workbench bench, boolean repair) {
    if (bench.state().star().isEmpty()) {
      throw Problem.setup(
              "Nothing has been loaded yet", "warehouse", "Run starfeed run --once first")
          .exception();
    }
    reloaded = true;
    for (int tries = 0; tries < MAX_LOADS_IN_A_ROW; tries++) {
      Optional<VerifyReport> report = new Verifier(bench, current(bench)).run(repair);
      if (report.isPresent()) {
        return report.get();
      }
    }
    throw Problem.outage(
            "A table needed a new copy during each of "
                + MAX_LOADS_IN_A_ROW
                + " comparisons in a row",
            "sources",
            "Run again when the sources are quieter")
        .exception();
  }
}

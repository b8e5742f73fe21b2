package dev.starfeed.it.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.rig.Database;
import dev.starfeed.it.rig.LocalServer;
import dev.starfeed.it.rig.Project;
import dev.starfeed.it.rig.Script;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The life of one warehouse: a first load, batches, reloads and migrations, all under fire. */
final class Round {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final Duration TIME_TO_FEEL = Duration.ofMillis(1500);
  private static final String COMMIT = "COMMIT\0";
  private static final String POSITION_MOVED = "\"positions\" SET";
  private static final String POSITION_REPLACED = "\"positions\" VALUES";

  private static final String END_ANY_SESSION =
      """
      SELECT pg_terminate_backend(pid) FROM (
        SELECT pid FROM pg_stat_activity WHERE application_name = 'starfeed' AND datname = current_database()
        ORDER BY md5(pid || ' %d') LIMIT 1) AS victim
      """;
  private static final String END_WRITER =
      """
      SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND mode = 'ExclusiveLock' AND granted
      """;

  /** The most faults that meet each first load or migration, and how many follow it. */
  record Length(int lastEdition, int perEdition, int between) {}

  private final Simulation simulation;
  private final Random random;
  private final Project project;
  private final Tripwire tripwire;
  private final Origin origin;
  private final Proxy toWarehouse;
  private final Auditor auditor;
  private final List<Loader> loaders = new ArrayList<>();

  private Round(
      Simulation simulation,
      Project project,
      Tripwire tripwire,
      Origin origin,
      Proxy toWarehouse,
      Auditor auditor) {
    this.simulation = simulation;
    this.random = simulation.random;
    this.project = project;
    this.tripwire = tripwire;
    this.origin = origin;
    this.toWarehouse = toWarehouse;
    this.auditor = auditor;
  }

  /** Ends with the warehouse level with the source, and no difference seen on the way. */
  static void play(Simulation simulation, int number, Length length)
      throws IOException, SQLException {
    Tripwire tripwire = new Tripwire();
    try (Project project =
            new Project(
                simulation.origins.sourceServer(simulation.warehouse), simulation.warehouse);
        Origin origin = simulation.origins.open(project, tripwire, number);
        Proxy toWarehouse = new Proxy(project.warehouse().url(), tripwire)) {
      project.environment().put("WAREHOUSE_URL", toWarehouse.url());
      simulation.disk.hold(project.warehouse());
      Writers writers = new Writers(origin, simulation.random);
      origin.settle();
      try (writers;
          Auditor auditor = new Auditor(project.warehouse(), origin, writers)) {
        Round round = new Round(simulation, project, tripwire, origin, toWarehouse, auditor);
        try {
          round.live(length);
          writers.close();
          round.settle(length);
        } finally {
          round.loaders.forEach(loader -> loader.stopper().run());
        }
      }
    }
  }

  private void live(Length length) {
    for (int edition = 0; edition <= length.lastEdition(); edition++) {
      project.pipeline(origin.sources() + Shop.pipeline(edition));
      Job job = edition == 0 ? Job.FIRST_LOAD : Job.MIGRATION;
      for (int i = 0; i < length.perEdition() && auditor.edition() < edition; i++) {
        strike(job);
      }
      if (auditor.edition() < edition) {
        finish(job);
      }
      for (int i = 0; i < length.between(); i++) {
        strike(random.nextInt(3) == 0 ? Job.RELOAD : Job.BATCHES);
      }
    }
  }

  private void settle(Length length) throws SQLException {
    origin.settle();
    finish(Job.MIGRATION);
    assertThat(auditor.edition()).isEqualTo(length.lastEdition());
    try (Connection shop = origin.connect()) {
      assertThat(Script.run(shop, "SELECT tick FROM clock")).containsExactly("" + auditor.tick());
    }
    origin.assertTidy();
    simulation.noteAudit(auditor);
  }

  /** With no fault, a job must get done; a deadlock with the reader may cost it a try. */
  private void finish(Job job) {
    boolean done = false;
    for (int tries = 0; tries < 3 && !done; tries++) {
      done = start(Loader.inProcess(project, job)).join();
    }
    assertThat(done).as("%s gets done with no fault", job).isTrue();
    auditor.audit();
  }

  private void strike(Job job) {
    Fault fault = simulation.nextFault();
    CompletableFuture<Void> tripped = arm(fault, job);
    Loader loader =
        start(fault == Fault.KILL ? Loader.forked(project, job) : Loader.inProcess(project, job));
    loader.await(PATIENCE, tripped);
    tripwire.disarm();
    if (tripped.isDone()) {
      inject(fault, job, loader);
      loader.await(job == Job.BATCHES ? TIME_TO_FEEL : PATIENCE, new CompletableFuture<>());
      simulation.noteFault(job, loader.ended() && !loader.join());
    } else if (loader.join()) {
      simulation.noteLength(job, tripwire.seen());
    }
    loaders.forEach(Loader::stop);
    loaders.clear();
    auditor.audit();
  }

  private CompletableFuture<Void> arm(Fault fault, Job job) {
    return switch (fault) {
      case COMMIT_LOST -> armAtCommit(job, Proxy.Link::cut);
      case REPLY_LOST -> armAtCommit(job, Proxy.Link::loseReply);
      case COMMIT_LATE -> armAtCommit(job, Proxy.Link::deliverLate);
      default -> {
        // Most faults wait for the first batch: starting up is the same for every job.
        String start = job == Job.BATCHES && random.nextInt(5) > 0 ? "FROM STDIN" : "";
        yield tripwire.arm(start, "", simulation.somePacketOf(job), link -> {});
      }
    };
  }

  /** The commit that matters is the one after a position is written. */
  private CompletableFuture<Void> armAtCommit(Job job, Consumer<Proxy.Link> action) {
    boolean ofBatch = job == Job.BATCHES || (job != Job.FIRST_LOAD && random.nextBoolean());
    return tripwire.arm(ofBatch ? POSITION_MOVED : POSITION_REPLACED, COMMIT, 1, action);
  }

  private void inject(Fault fault, Job job, Loader loader) {
    switch (fault) {
      case KILL -> loader.stop();
      case SOURCE_CRASH -> origin.crash();
      case WAREHOUSE_CRASH -> crash(simulation.warehouse);
      case SOURCE_FAILOVER -> origin.failOver();
      case WAREHOUSE_FAILOVER -> toWarehouse.refuseDuring(simulation.warehouse::failOver);
      case SOURCE_CUT -> origin.cut();
      case WAREHOUSE_CUT -> toWarehouse.cutAll();
      case SESSION_ENDED -> {
        if (random.nextBoolean()) {
          origin.endSession(random);
        } else {
          endSession(project.warehouse(), random);
        }
      }
      case COMMIT_LOST, REPLY_LOST -> {}
      // Its successor is there before the commit is.
      case COMMIT_LATE -> succeed(job, () -> {});
      case DISK_FULL -> {
        simulation.disk.fill(project.warehouse());
        loader.await(TIME_TO_FEEL, new CompletableFuture<>());
        simulation.disk.free(project.warehouse());
      }
      case RIVAL -> succeed(job, () -> project.warehouse().run(END_WRITER));
    }
  }

  /** Lets a second loader take over, and get as far as a commit. */
  private void succeed(Job job, Runnable deposeFirst) {
    Loader successor = start(Loader.inProcess(project, job));
    deposeFirst.run();
    successor.await(PATIENCE, tripwire.arm(POSITION_MOVED, COMMIT, 2, link -> {}));
  }

  static void endSession(Database database, Random random) {
    database.run(END_ANY_SESSION.formatted(random.nextInt()));
  }

  private static void crash(LocalServer server) {
    server.crash();
    server.restart();
  }

  private Loader start(Loader loader) {
    loaders.add(loader);
    return loader;
  }
}

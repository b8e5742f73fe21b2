package dev.starfeed.it.benchmark;

import dev.starfeed.it.rig.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

/**
 * Several sides on one backlog. Each side takes its place in the log once for every run, then the
 * backlog is written, and then the sides take turns.
 */
final class Race {
  private record Entry(String series, Callable<Contestant> ready, Supplier<Answers> answers) {}

  private record Turn(Entry entry, Contestant contestant) {}

  private final Trial trial;
  private final List<Entry> entries = new ArrayList<>();

  Race(Trial trial) {
    this.trial = trial;
  }

  /** The answers are asked for once the backlog is there. */
  Race enter(String series, Callable<Contestant> ready, Supplier<Answers> answers) {
    entries.add(new Entry(series, ready, answers));
    return this;
  }

  /** The backlog's writer says how many changes it made. */
  void run(Callable<Long> backlog) throws Exception {
    List<Turn> turns = new ArrayList<>();
    for (int run = 0; run < trial.runs; run++) {
      for (Entry entry : entries) {
        trial.attempt(entry.series(), () -> turns.add(new Turn(entry, entry.ready().call())));
      }
    }
    turns.forEach(turn -> trial.attempt(turn.entry().series(), turn.contestant()::settle));
    long changes = backlog.call();
    // Or the system would write the backlog out during the first turns.
    if (changes > 100_000) {
      new ProcessBuilder("sync").start().waitFor();
    }
    for (Turn turn : turns) {
      try (Contestant contestant = turn.contestant()) {
        trial.measure(
            turn.entry().series(),
            () -> contestant.drain(changes),
            () -> turn.entry().answers().get().check(contestant.warehouse()));
      }
    }
  }

  /** Writes a backlog in PostgreSQL, and returns how many rows it changed by the server's count. */
  static long write(Database source, String script) {
    String count =
        source.value(
            """
            DO 'BEGIN PERFORM pg_stat_reset(); END';
            SET synchronous_commit = off;
            %s;
            DO 'BEGIN PERFORM pg_stat_force_next_flush(); END';
            SELECT sum(n_tup_ins + n_tup_upd + n_tup_del) FROM pg_stat_user_tables
            """
                .formatted(script));
    Replication.markEnd(source);
    source.run("VACUUM ANALYZE");
    return Long.parseLong(count);
  }
}

package dev.starfeed.it.benchmark;

import static com.google.common.base.Verify.verify;

import dev.starfeed.it.rig.Database;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** PostgreSQL's own clients as peers. */
final class Psql {
  private Psql() {}

  /**
   * Runs {@code pg_dump | psql}, which builds the indexes after the rows, and returns the seconds.
   */
  static double dump(Database from, Database to, String... options) throws IOException {
    return time(
        new ProcessBuilder(
            Stream.concat(
                    Stream.of("pg_dump", "--no-publications", "--dbname=" + from.url()),
                    Stream.of(options))
                .toList()),
        psql(to));
  }

  static double command(Database database, String command) throws IOException {
    return time(psql(database, "--command=" + command));
  }

  private static ProcessBuilder psql(Database database, String... options) {
    List<String> command =
        new ArrayList<>(
            List.of("psql", "-Xq", "--set=ON_ERROR_STOP=1", "--dbname=" + database.url()));
    command.addAll(List.of(options));
    return new ProcessBuilder(command).redirectOutput(ProcessBuilder.Redirect.DISCARD);
  }

  private static double time(ProcessBuilder... pipeline) throws IOException {
    Stream.of(pipeline).forEach(program -> program.redirectError(ProcessBuilder.Redirect.INHERIT));
    long start = System.nanoTime();
    for (Process process : ProcessBuilder.startPipeline(List.of(pipeline))) {
      verify(process.onExit().join().exitValue() == 0, "pg_dump or psql failed");
    }
    return (System.nanoTime() - start) / 1e9;
  }
}

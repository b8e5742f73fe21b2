package dev.starfeed.it.benchmark;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import dev.starfeed.it.rig.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;

/** Says what the warehouse did during a run: its costliest statements, their plans, and its CPU. */
final class Profiler {
  private static final int SHOWN = 14;
  private static final String STATEMENTS =
      """
      SELECT format('%7s ms %5s calls %9s rows %6s MB of log  %s', round(total_exec_time + total_plan_time), calls, rows,
        round(wal_bytes / 1e6), query)
      FROM pg_stat_statements ORDER BY total_exec_time + total_plan_time DESC LIMIT 100
      """;

  private final Database server;
  private final Path folder;

  Profiler(Database server, Path folder) {
    this.server = server;
    this.folder = folder;
    server.run("CREATE EXTENSION pg_stat_statements");
  }

  /** Plans are logged for statements that take as many milliseconds; -1 logs none. */
  static List<String> settings(int explainAbove) {
    return List.of(
        "shared_preload_libraries=pg_stat_statements,auto_explain",
        "pg_stat_statements.track_planning=on",
        "auto_explain.log_min_duration=" + explainAbove,
        "auto_explain.log_analyze=on",
        "auto_explain.log_buffers=on");
  }

  Sample watch(String series, Callable<Sample> run) throws Exception {
    server.run("SELECT pg_stat_statements_reset()");
    String logged = server.value("SELECT size FROM pg_stat_file('../server.log')");
    double before = cpuSeconds();
    Sample sample = run.call();
    List<String> statements = server.run(STATEMENTS);
    String plans =
        server.value("SELECT pg_read_file('../server.log', %s, 100000000)".formatted(logged));
    Path file = folder.resolve(series + ".profile");
    Files.writeString(file, String.join("\n\n", statements) + "\n\n" + plans);
    System.out.printf(
        "%n  %s: %.1f s of CPU in the warehouse. Whole statements and plans: %s%n",
        series, cpuSeconds() - before, file);
    statements.stream()
        .limit(SHOWN)
        .map(line -> Ascii.truncate(line.replace("\"", "").replaceAll("\\s*\n\\s*", " "), 190, ""))
        .forEach(line -> System.out.println("  " + line));
    return sample;
  }

  /** Of the server's processes that have ended, which Linux adds up in hundredths of a second. */
  private double cpuSeconds() throws IOException {
    Path stat =
        Path.of(
            "/proc",
            server.value("SELECT split_part(pg_read_file('postmaster.pid'), E'\\n', 1)"),
            "stat");
    if (!Files.exists(stat)) {
      return Double.NaN;
    }
    List<String> fields = Splitter.on(' ').splitToList(Files.readString(stat));
    return (Long.parseLong(fields.get(15)) + Long.parseLong(fields.get(16))) / 100.0;
  }
}

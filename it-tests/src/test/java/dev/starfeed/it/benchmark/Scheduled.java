package dev.starfeed.it.benchmark;

import dev.starfeed.it.rig.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Sources without a log: a large CSV file, and a table that is polled by its watermark. */
final class Scheduled implements Suite {
  private static final String CSV = "csv";
  private static final String WATERMARK = "watermark";
  private static final Job.Peer PSQL = new Job.Peer("csv-psql", "psql's \\copy");
  private static final Job.Peer FULL = new Job.Peer("watermark-full", "its full load");
  private static final String LOOKBACK = "lookback";
  private static final Job.Peer FULL_AGAIN = new Job.Peer("lookback-full", "its full load");

  /** One row in a hundred, each at a time of its own. */
  private static final String CHANGE =
      """
      UPDATE sales SET quantity = quantity + 1, updated_at = (SELECT max(updated_at) FROM sales) + id * interval '10 ms'
      WHERE id %% 100 = %d; VACUUM ANALYZE
      """;

  private static final String TABLE =
      """
      CREATE TABLE sales (
        id bigint PRIMARY KEY, day date, store text, product text, quantity int, price numeric, updated_at timestamptz)
      """;
  private static final String ROWS =
      """
      SELECT g AS id, date '2024-01-01' + g %% 731 AS day, 'Store ' || g %% 997 AS store,
        left(md5((g %% 50000)::text), 10) || CASE WHEN g %% 20 = 0 THEN ', large' ELSE ' plain' END AS product,
        1 + g %% 9 AS quantity, (g %% 20000 / 100.0)::numeric(10,2) AS price,
        timestamptz '2025-01-01Z' + g * interval '1 s' AS updated_at
      FROM generate_series(1, %d) g\
      """;

  @Override
  public String name() {
    return "scheduled";
  }

  @Override
  public List<Job> jobs() {
    return List.of(
        Job.against(PSQL, 1 / 1.5, CSV, "CSV file into a table with a key", "rows"),
        Job.against(FULL, 5, WATERMARK, "Watermark run with 1% of the rows changed", "rows"),
        Job.against(FULL_AGAIN, 5, LOOKBACK, "Watermark run with a lookback, 1% changed", "rows"));
  }

  @Override
  public String size(Job job, Sizes sizes) {
    return "%,d rows".formatted(job.id().equals(CSV) ? sizes.csvRows : sizes.polledRows);
  }

  @Override
  public void run(Trial trial) {
    trial.attempt(CSV, () -> csv(trial));
    trial.attempt(WATERMARK, () -> watermark(trial, WATERMARK, FULL, "watermark: updated_at"));
    trial.attempt(
        LOOKBACK,
        () -> watermark(trial, LOOKBACK, FULL_AGAIN, "watermark: updated_at, lookback: 10m"));
  }

  private static void csv(Trial trial) throws IOException {
    Stage stage = trial.stage;
    int rows = trial.sizes.csvRows;
    Path file = stage.folder.resolve("sales-" + rows + ".csv");
    Database maker = stage.sources.admin();
    Psql.command(
        maker,
        "\\copy (%s) TO '%s' CSV HEADER".formatted(ROWS.formatted(rows).replace('\n', ' '), file));
    // Starfeed waits for a file that may still be growing.
    Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofHours(1))));
    Answers answers = new Answers().sameRows("TABLE sales", maker, ROWS.formatted(rows));
    String source = "{type: file, tables: {sales: {path: '%s', key: [id]}}}".formatted(file);
    for (int run = 0; run < trial.runs; run++) {
      try (Starfeed starfeed = new Starfeed(stage, source, Starfeed.copyOf(List.of("sales")))) {
        trial.measure(CSV, () -> starfeed.drain(rows), () -> answers.check(starfeed.warehouse()));
      }
      try (Database peer = stage.warehouses.createDatabase("copied")) {
        peer.run(TABLE);
        trial.measure(
            PSQL.series(),
            () ->
                Sample.of(Psql.command(peer, "\\copy sales FROM '" + file + "' CSV HEADER"), rows),
            () -> answers.check(peer));
      }
    }
  }

  /** Both sides count all of the table's rows, so that their ratio is that of their times. */
  private static void watermark(Trial trial, String job, Job.Peer full, String settings)
      throws IOException {
    int rows = trial.sizes.polledRows;
    List<String> tables = List.of("sales");
    try (Database erp = trial.stage.sources.createDatabase("erp")) {
      erp.run(
          "%s; INSERT INTO sales %s; CREATE INDEX ON sales (updated_at); VACUUM ANALYZE"
              .formatted(TABLE, ROWS.formatted(rows)));
      String source =
          "{type: jdbc, url: '%s', tables: {sales: {%s}}}".formatted(erp.url(), settings);
      for (int run = 0; run < trial.runs; run++) {
        try (Starfeed starfeed = new Starfeed(trial.stage, source, Starfeed.copyOf(tables))) {
          Trial.Step check = () -> Answers.copyOf(erp, tables).check(starfeed.warehouse());
          trial.measure(full.series(), () -> starfeed.drain(rows), check);
          starfeed.settle();
          erp.run(CHANGE.formatted(run % 100));
          trial.measure(job, () -> starfeed.drain(rows), check);
        }
      }
    }
  }
}

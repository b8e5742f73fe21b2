package dev.starfeed.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.math.Quantiles;
import dev.starfeed.it.rig.LocalServer;
import dev.starfeed.it.rig.Project;
import dev.starfeed.it.rig.Retail;
import dev.starfeed.loader.load.LoadReport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The retail star's first load, its drain of a backlog, and a small batch at two sizes. */
class RetailBenchmark {
  private static final int RUNS = Integer.getInteger("starfeed.runs", 3);
  private static final int WARM_UP = 20;
  private static final int BATCHES = 41;

  @Test
  void firstLoadAndDrain() throws IOException {
    try (LocalServer server = LocalServer.start("fsync=on")) {
      for (int run = 1; run <= RUNS; run++) {
        try (Project project = Retail.seeded(server, "1");
            Timings timings = new Timings(project)) {
          project.source().run("CHECKPOINT");
          LoadReport load = timings.firstLoad();
          project
              .source()
              .run("SET synchronous_commit = off; CALL retail_churn(200000); CHECKPOINT");
          Stopwatch watch = Stopwatch.createStarted();
          long changes = timings.drain();
          System.out.printf(
              "run %d: first load %,d rows at %,.0f a second; drain %,d changes at %,.0f a"
                  + " second%n",
              run,
              load.rowsCopied(),
              load.rowsCopied() * 1e9 / load.took().toNanos(),
              changes,
              changes * 1e9 / watch.elapsed().toNanos());
          assertThat(project.warehouse().value("SELECT count(*), sum(quantity) FROM fact_sales"))
              .isEqualTo("1326360|4002366");
        }
      }
    }
  }

  @Test
  void smallBatchAtTwoScales() throws IOException, InterruptedException {
    try (LocalServer server = LocalServer.start("fsync=on");
        Project small = Retail.seeded(server, "1");
        Project large = Retail.seeded(server, "10");
        Timings few = new Timings(small);
        Timings many = new Timings(large)) {
      few.firstLoad();
      LoadReport load = many.firstLoad();
      large.source().run("CHECKPOINT");
      few.follow();
      many.follow();
      List<Double> smallTimes = new ArrayList<>();
      List<Double> largeTimes = new ArrayList<>();
      Random random = new Random(1);
      for (int i = 0; i < WARM_UP + BATCHES; i++) {
        smallTimes.add(few.batchOf(tenChanges(i, random, 1)));
        largeTimes.add(many.batchOf(tenChanges(i, random, 10)));
      }
      System.out.printf(
          "ten changes: %.1f ms at scale 1, %.1f ms at scale 10; first load at scale 10: %,.0f rows"
              + " a second%n",
          Quantiles.median().compute(smallTimes.subList(WARM_UP, smallTimes.size())),
          Quantiles.median().compute(largeTimes.subList(WARM_UP, largeTimes.size())),
          load.rowsCopied() * 1e9 / load.took().toNanos());
    }
  }

  /** A new order, a shipped one, a deleted one, and new versions of a customer and a product. */
  private static String tenChanges(int number, Random random, int scale) {
    return """
    INSERT INTO orders VALUES (%1$d, %2$d, 'placed', now(), NULL, now());
    INSERT INTO order_lines SELECT %1$d, l, %3$d, 1, 10, 0 FROM generate_series(1, 3) l;
    UPDATE orders SET status = 'returned' WHERE id = %4$d;
    DELETE FROM order_lines WHERE order_id = %4$d + 1;
    UPDATE customers SET segment = 'segment %1$d' WHERE id = %2$d;
    UPDATE products SET list_price = list_price + 1 WHERE id = %3$d
    """
        .formatted(
            100_000_000 + number,
            1 + random.nextInt(50_000 * scale),
            1 + random.nextInt(5_000 * scale),
            1 + random.nextInt(249_000 * scale));
  }
}

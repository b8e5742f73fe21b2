package dev.starfeed.it.benchmark;

import com.google.common.math.Quantiles;
import dev.starfeed.it.rig.LocalServer;
import dev.starfeed.it.rig.Project;
import dev.starfeed.it.rig.Retail;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** A small batch of the retail star, at two scales. */
class SmallBatchBenchmark {
  private static final int WARM_UP = 20;
  private static final int BATCHES = 41;

  @Test
  void smallBatchAtTwoScales() throws IOException, InterruptedException {
    try (LocalServer server = LocalServer.start("fsync=on");
        Project small = Retail.seeded(server, "1");
        Project large = Retail.seeded(server, "10");
        Timings few = new Timings(small);
        Timings many = new Timings(large)) {
      few.firstLoad();
      many.firstLoad();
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
          "ten changes: %.1f ms at scale 1, %.1f ms at scale 10%n",
          Quantiles.median().compute(smallTimes.subList(WARM_UP, smallTimes.size())),
          Quantiles.median().compute(largeTimes.subList(WARM_UP, largeTimes.size())));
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

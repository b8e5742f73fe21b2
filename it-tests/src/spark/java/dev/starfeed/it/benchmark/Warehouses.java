package dev.starfeed.it.benchmark;

import static com.google.common.base.Verify.verify;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.starfeed.it.benchmark.StarfeedWorker.Command;
import dev.starfeed.it.spark.SparkServer;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/** The retail star on Spark beside the one on PostgreSQL, from the same log, through pgoutput. */
public final class Warehouses implements Suite {
  private static final List<String> SERVER =
      List.of("-Xmx6g", "-XX:+UseParallelGC", "-XX:ReservedCodeCacheSize=400m");
  private static final int CHANGES_IN_A_TRANSACTION = 5;
  private static final Duration POLL_OF_SPARK = Duration.ofMillis(250);
  private static final Duration POLL_OF_POSTGRES = Duration.ofMillis(5);
  private static final String SPARK = "-spark";
  private static final String POSTGRES = "-postgres";

  @Override
  public String name() {
    return "warehouses";
  }

  @Override
  public List<Job> jobs() {
    return List.of(
        backlog("small", "Backlog on Spark, small batches"),
        backlog("large", "Backlog on Spark, large batches"),
        Job.within(0, "batch" + SPARK, "One batch on Spark"),
        Job.within(0, "batch" + POSTGRES, "One batch on PostgreSQL"),
        Job.within(0, "tenfold" + SPARK, "One batch on Spark, ten times the rows"),
        Job.within(0, "tenfold" + POSTGRES, "One batch on PostgreSQL, ten times the rows"),
        Job.within(0, "visible" + SPARK, "Commit to visible on Spark"),
        Job.within(0, "visible" + POSTGRES, "Commit to visible on PostgreSQL"));
  }

  private static Job backlog(String name, String title) {
    return Job.against(
        new Job.Peer(name + POSTGRES, "Starfeed on PostgreSQL"), 0, name + SPARK, title, "changes");
  }

  @Override
  public String size(Job job, Sizes sizes) {
    String backlog = Shop.size(sizes.sparkScale, sizes.sparkTransactions) + ", batch_size %,d";
    return switch (job.id().substring(0, job.id().indexOf('-'))) {
      case "small" -> backlog.formatted(sizes.sparkBatch);
      case "large" -> backlog.formatted(largeBatch(sizes));
      case "batch" -> Shop.size(sizes.sparkScale, inABatch(sizes));
      case "tenfold" -> Shop.size(tenfold(sizes), inABatch(sizes));
      default -> "scale " + sizes.sparkScale + ", one transaction";
    };
  }

  private static int largeBatch(Sizes sizes) {
    return 10 * sizes.sparkBatch;
  }

  private static int inABatch(Sizes sizes) {
    return sizes.sparkBatch / CHANGES_IN_A_TRANSACTION;
  }

  private static BigDecimal tenfold(Sizes sizes) {
    return sizes.sparkScale.movePointRight(1);
  }

  private static boolean wants(Trial trial, String name) {
    return trial.wants(name + SPARK) || trial.wants(name + POSTGRES);
  }

  /** The single batches come first, and their first is not timed, which warms the processes up. */
  @Override
  public void run(Trial trial) throws IOException {
    if (trial.isRehearsal()) {
      return;
    }
    String given = System.getProperty("starfeed.spark.url");
    try (SparkServer own = given == null ? SparkServer.start(SERVER) : null) {
      String url = given == null ? own.url() : given;
      singleBatches(trial, url);
      backlogs(trial, url);
    }
  }

  /** The two scales take turns, as Spark keeps getting faster for minutes. */
  private static void singleBatches(Trial trial, String url) throws IOException {
    if (Stream.of("batch", "tenfold", "visible").noneMatch(name -> wants(trial, name))) {
      return;
    }
    Stage stage = trial.stage;
    Sizes sizes = trial.sizes;
    try (Shop shop = new Shop(stage.sources, sizes.sparkScale);
        Shop large = wants(trial, "tenfold") ? new Shop(stage.sources, tenfold(sizes)) : null;
        Pair pair = new Pair(stage, url, shop, largeBatch(sizes));
        Pair largePair = large == null ? null : new Pair(stage, url, large, largeBatch(sizes))) {
      ListMultimap<String, Sample> samples = LinkedListMultimap.create();
      Stream.of(pair, largePair).filter(Objects::nonNull).forEach(Pair::settle);
      batch(trial, shop, pair, 0);
      for (int run = 1; run <= trial.runs; run++) {
        if (wants(trial, "batch")) {
          batch(trial, shop, pair, run).forEach((side, it) -> samples.put("batch" + side, it));
        }
        if (large != null) {
          batch(trial, large, largePair, run)
              .forEach((side, it) -> samples.put("tenfold" + side, it));
        }
      }
      if (wants(trial, "visible")) {
        delays(trial, shop, pair, samples);
      }
      pair.check(shop.star());
      if (large != null) {
        largePair.check(large.star());
      }
      samples.forEach(trial::record);
    }
  }

  private static Map<String, Sample> batch(Trial trial, Shop shop, Pair pair, int run) {
    long changes =
        Race.write(
            shop.database,
            "CALL retail_churn(%d, %s)".formatted(inABatch(trial.sizes), 1.0 / (run + 1)));
    trial.stage.settle();
    Sample onPostgres = withoutStartUp(pair.postgres.drain(changes));
    trial.stage.settle();
    return ImmutableMap.of(POSTGRES, onPostgres, SPARK, withoutStartUp(pair.spark.drain(changes)));
  }

  private static Sample withoutStartUp(Sample run) {
    return new Sample(
        run.seconds() - run.phases().get(Phases.REST),
        run.count(),
        run.batches(),
        run.residentMb(),
        run.phases());
  }

  private static void delays(
      Trial trial, Shop shop, Pair pair, ListMultimap<String, Sample> samples) {
    samples.putAll(
        "visible" + POSTGRES,
        delays(trial, shop, pair.postgres, pair.postgres.warehouse()::run, POLL_OF_POSTGRES));
    samples.putAll(
        "visible" + SPARK, delays(trial, shop, pair.spark, pair.lake::run, POLL_OF_SPARK));
    pair.spark.loaded();
    pair.postgres.loaded();
  }

  /**
   * From an order's commit at an idle shop until a query finds it. The first waits for start-up.
   */
  private static List<Sample> delays(
      Trial trial,
      Shop shop,
      Starfeed starfeed,
      Function<String, List<String>> query,
      Duration poll) {
    List<Sample> delays = new ArrayList<>();
    starfeed.order(Command.FOLLOW);
    try {
      for (int run = 0; run <= trial.runs; run++) {
        String order =
            shop.database.value(
                "CALL retail_churn(1, %s); SELECT max(id) FROM orders".formatted(-1.0 / (run + 1)));
        Stopwatch watch = Stopwatch.createStarted();
        while (query.apply("SELECT 1 FROM dw.fact_sales WHERE order_id = " + order).isEmpty()) {
          verify(watch.elapsed().compareTo(trial.stage.patience) < 0, "An order never showed");
          Uninterruptibles.sleepUninterruptibly(poll);
        }
        delays.add(Sample.of(watch.elapsed().toNanos() / 1e9, 0));
        // Until the batch has tidied up after itself.
        Uninterruptibles.sleepUninterruptibly(poll.multipliedBy(8));
      }
    } finally {
      starfeed.order(Command.STOP);
    }
    return delays.subList(1, delays.size());
  }

  /** Once each, whatever the number of runs, as a backlog on Spark takes minutes. */
  private static void backlogs(Trial trial, String url) throws IOException {
    Sizes sizes = trial.sizes;
    if (!wants(trial, "small") && !wants(trial, "large")) {
      return;
    }
    try (Shop shop = new Shop(trial.stage.sources, sizes.sparkScale);
        Pair large =
            wants(trial, "large") ? new Pair(trial.stage, url, shop, largeBatch(sizes)) : null;
        Pair small =
            wants(trial, "small") ? new Pair(trial.stage, url, shop, sizes.sparkBatch) : null) {
      Stream.of(large, small).filter(Objects::nonNull).forEach(Pair::settle);
      long changes = Race.write(shop.database, Shop.churn(sizes.sparkTransactions));
      Answers answers = shop.star();
      drain(trial, "large", large, changes, answers);
      drain(trial, "small", small, changes, answers);
    }
  }

  private static void drain(Trial trial, String name, Pair pair, long changes, Answers answers) {
    trial.attempt(
        name + SPARK,
        () -> {
          trial.stage.settle();
          Sample onPostgres = pair.postgres.drain(changes);
          trial.measure(name + SPARK, () -> pair.spark.drain(changes), () -> pair.check(answers));
          trial.record(name + POSTGRES, onPostgres);
        });
  }
}

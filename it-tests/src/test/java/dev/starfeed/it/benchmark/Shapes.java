package dev.starfeed.it.benchmark;

import static com.google.common.base.Suppliers.memoize;

import dev.starfeed.it.rig.Database;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Workloads that nothing was tuned to. The variable READER picks the reader. */
final class Shapes implements Suite {
  private static final String READER = System.getenv().getOrDefault("READER", "debezium");
  private static final String FAR = "far";
  private static final Duration ROUND_TRIP = Duration.ofMillis(20);

  @Override
  public String name() {
    return "shapes";
  }

  @Override
  public List<Job> jobs() {
    return Stream.concat(
            Shape.all(new Sizes()).stream().map(Shapes::job),
            Stream.of(new Job(FAR, "The star, 20 ms away from both servers", "changes", null, 0)))
        .toList();
  }

  private static Job job(Shape shape) {
    return new Job(
        shape.id(),
        shape.title(),
        shape.rewritten() > 0 ? "facts" : "changes",
        shape.copied().isEmpty() ? null : new Job.Peer(peer(shape), "logical replication"),
        0);
  }

  private static String peer(Shape shape) {
    return shape.id() + "-peer";
  }

  @Override
  public String size(Job job, Sizes sizes) {
    return Shape.all(sizes).stream()
        .filter(shape -> shape.id().equals(job.id()))
        .map(Shape::size)
        .findFirst()
        .orElse(Shop.size(farScale(sizes), farTransactions(sizes)));
  }

  @Override
  public void run(Trial trial) {
    for (Shape shape : Shape.all(trial.sizes)) {
      trial.attempt(shape.id(), () -> race(trial, shape));
    }
    trial.attempt(FAR, () -> far(trial));
  }

  private static void race(Trial trial, Shape shape) throws Exception {
    Stage stage = trial.stage;
    try (Database source = stage.sources.createDatabase("shape")) {
      source.run(shape.setUp() + "; VACUUM ANALYZE");
      Supplier<Answers> answers = memoize(() -> shape.answers().apply(source));
      new Race(trial)
          .enter(
              shape.id(),
              () ->
                  new Starfeed(stage, Starfeed.postgres(source, READER), shape.targets()).loaded(),
              answers)
          .enter(peer(shape), () -> new Replication(stage, source, shape.copied()), answers)
          .run(() -> Math.max(Race.write(source, shape.backlog()), shape.rewritten()));
    }
  }

  private static void far(Trial trial) throws Exception {
    Stage stage = trial.stage;
    // The rehearsal would only wait.
    Duration roundTrip = trial.isRehearsal() ? Duration.ZERO : ROUND_TRIP;
    try (Shop shop = new Shop(stage.sources, farScale(trial.sizes));
        Relay toSource = new Relay(stage.sources, roundTrip);
        Relay toWarehouse = new Relay(stage.warehouses, roundTrip)) {
      new Race(trial)
          .enter(
              FAR,
              () ->
                  new Starfeed(stage, Starfeed.postgres(shop.database, READER), Shop.STAR)
                      .loaded()
                      .through(toSource)
                      .through(toWarehouse),
              memoize(shop::star))
          .run(() -> Race.write(shop.database, Shop.churn(farTransactions(trial.sizes))));
    }
  }

  private static BigDecimal farScale(Sizes sizes) {
    return BigDecimal.valueOf(sizes.shapeSize).divide(BigDecimal.valueOf(5_000_000));
  }

  private static int farTransactions(Sizes sizes) {
    return sizes.shapeSize / 25;
  }
}

package dev.starfeed.spark.query;

import static java.util.Objects.requireNonNull;

import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.loader.config.PipelineFile;
import dev.starfeed.loader.warehouse.Board;
import dev.starfeed.loader.warehouse.Oversight;
import dev.starfeed.loader.warehouse.Session;
import dev.starfeed.loader.warehouse.Size;
import dev.starfeed.loader.warehouse.UserSession;
import dev.starfeed.loader.warehouse.WarehouseException;
import dev.starfeed.spark.client.Names;
import dev.starfeed.spark.client.Spark;
import dev.starfeed.spark.client.SparkUrl;
import dev.starfeed.spark.control.Lease;
import dev.starfeed.spark.control.ZoneBoard;
import dev.starfeed.spark.zone.Zone;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Works through the landing zone where that will do, and else through connections of its own. */
public final class SparkOversight implements Oversight, AutoCloseable {
  private final PipelineFile file;
  private final Names names;
  private final String address;
  private final Zone zone;
  private final ZoneBoard board;
  private final RowCounter counter;
  private volatile @Nullable Spark counting;

  /** It connects to nothing yet, and leaves the zone and the lease open. */
  public SparkOversight(PipelineFile file, Zone zone, Lease lease) {
    this.file = file;
    this.names = Names.of(file.warehouse());
    this.address = requireNonNull(file.warehouse().url());
    this.zone = zone;
    this.board = new ZoneBoard(zone, lease, file.name());
    this.counter = new RowCounter(names);
  }

  private Spark connect() {
    return Spark.connect(address, names.catalog(), file.timezone().getId());
  }

  @Override
  public Board board(Supplier<Session> side, @Nullable Session writer) {
    return board;
  }

  @Override
  public UserSession openForUser() {
    SparkUrl url = new SparkUrl(address, file.warehouse().where());
    try {
      return new SparkUserSession(connect(), url, file);
    } catch (WarehouseException e) {
      throw url.explain(e);
    }
  }

  @Override
  public List<Problem> problems(Supplier<Session> side) {
    try (Spark spark = connect()) {
      return new SparkChecks(spark, zone, names.catalog(), file.warehouse().where()).problems();
    }
  }

  @Override
  public synchronized Optional<Size> size(Session side, Target target) {
    Spark open = counting;
    if (open == null) {
      open = connect();
      counting = open;
    }
    try {
      return counter.count(open, target);
    } catch (WarehouseException e) {
      disconnect();
      throw e;
    }
  }

  @Override
  public Duration figuresLast() {
    return Duration.ofSeconds(10);
  }

  private void disconnect() {
    Spark open = counting;
    counting = null;
    if (open != null) {
      open.close();
    }
  }

  @Override
  public void close() {
    board.close();
    disconnect();
  }
}

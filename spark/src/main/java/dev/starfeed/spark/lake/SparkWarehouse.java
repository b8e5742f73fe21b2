package dev.starfeed.spark.lake;

import static java.util.Objects.requireNonNull;

import dev.starfeed.ddl.problem.ProblemException;
import dev.starfeed.loader.config.PipelineFile;
import dev.starfeed.loader.config.WarehouseConfig;
import dev.starfeed.loader.warehouse.Oversight;
import dev.starfeed.loader.warehouse.Warehouse;
import dev.starfeed.loader.warehouse.WarehouseException;
import dev.starfeed.spark.client.Names;
import dev.starfeed.spark.client.Spark;
import dev.starfeed.spark.client.SparkUrl;
import dev.starfeed.spark.control.Lease;
import dev.starfeed.spark.landing.Packer;
import dev.starfeed.spark.query.SparkOversight;
import dev.starfeed.spark.zone.Zone;

/** Iceberg tables that Spark writes, and the landing zone through which rows reach them. */
public final class SparkWarehouse implements Warehouse {
  /** What the loader finds as a service. */
  public static final class Provider implements Warehouse.Provider {
    @Override
    public Warehouse open(PipelineFile file) {
      return new SparkWarehouse(file);
    }
  }

  private final PipelineFile file;
  private final Zone zone;
  private final Lease lease;
  private final SparkOversight oversight;
  private final Packer packer;
  private final Names names;
  private final Ledger ledger;

  private SparkWarehouse(PipelineFile file) {
    this.file = file;
    this.zone = Zone.open(file.warehouse());
    this.lease = new Lease(zone);
    this.oversight = new SparkOversight(file, zone, lease);
    this.packer = new Packer(zone, file.timezone());
    this.names = Names.of(file.warehouse());
    this.ledger = new Ledger(names);
  }

  @Override
  public LakeSession open(String timezone) {
    return new LakeSession(this, Spark.connect(url(), names.catalog(), timezone));
  }

  @Override
  public Oversight oversight() {
    return oversight;
  }

  @Override
  public ProblemException explain(WarehouseException refused) {
    return new SparkUrl(url(), file.warehouse().where()).explain(refused);
  }

  private String url() {
    return requireNonNull(file.warehouse().url());
  }

  PipelineFile file() {
    return file;
  }

  WarehouseConfig.Lake settings() {
    return requireNonNull(file.warehouse().lake());
  }

  Zone zone() {
    return zone;
  }

  Lease lease() {
    return lease;
  }

  Packer packer() {
    return packer;
  }

  Names names() {
    return names;
  }

  Ledger ledger() {
    return ledger;
  }

  @Override
  public void close() {
    try (zone;
        packer;
        oversight) {
      lease.close();
    }
  }
}

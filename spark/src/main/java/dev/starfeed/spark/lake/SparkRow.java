package dev.starfeed.spark.lake;

import dev.starfeed.loader.warehouse.Session;
import java.time.Instant;
import org.apache.spark.sql.Row;

/** A row of one of Starfeed's own queries. */
record SparkRow(Row row) implements Session.Row {
  @Override
  public String text(int column) {
    return String.valueOf(row.get(column - 1));
  }

  @Override
  public long number(int column) {
    return row.<Number>getAs(column - 1).longValue();
  }

  @Override
  public Instant instant(int column) {
    return row.getTimestamp(column - 1).toInstant();
  }

  @Override
  public byte[] bytes(int column) {
    return row.getAs(column - 1);
  }

  @Override
  public boolean isNull(int column) {
    return row.isNullAt(column - 1);
  }
}

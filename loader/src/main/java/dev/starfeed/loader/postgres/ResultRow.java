package dev.starfeed.loader.postgres;

import dev.starfeed.loader.warehouse.Session;
import dev.starfeed.loader.warehouse.WarehouseException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;

/** The row at which a JDBC result stands. */
record ResultRow(ResultSet result) implements Session.Row {
  private <T> T get(PostgresSession.RowReader<T> reader) {
    try {
      return reader.read(result);
    } catch (SQLException e) {
      throw new WarehouseException(e);
    }
  }

  @Override
  public String text(int column) {
    return get(row -> row.getString(column));
  }

  @Override
  public long number(int column) {
    return get(row -> row.getLong(column));
  }

  @Override
  public Instant instant(int column) {
    return get(row -> row.getObject(column, OffsetDateTime.class).toInstant());
  }

  @Override
  public byte[] bytes(int column) {
    return get(row -> row.getBytes(column));
  }

  @Override
  public boolean isNull(int column) {
    return get(row -> row.getString(column) == null);
  }
}

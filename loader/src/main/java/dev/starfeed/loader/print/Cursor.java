package dev.starfeed.loader.print;

import com.google.common.primitives.Longs;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Steps through a streamed result, and fetches the fewer rows at a time the wider they are. */
public final class Cursor {
  /** Until it is known how wide they are. */
  public static final int FIRST_FETCH = 10;

  private static final int LARGEST_FETCH = 1000;
  private static final long FETCH_BYTES = 16 << 20;

  private final ResultSet rows;
  private final int columns;
  private long widest;

  public Cursor(ResultSet rows) throws SQLException {
    this.rows = rows;
    this.columns = rows.getMetaData().getColumnCount();
  }

  public boolean next() throws SQLException {
    if (!rows.next()) {
      return false;
    }
    long width = 1;
    for (int column = 1; column <= columns; column++) {
      byte[] value = rows.getBytes(column);
      width += value == null ? 0 : value.length;
    }
    if (width > widest) {
      widest = width;
      rows.setFetchSize((int) Longs.constrainToRange(FETCH_BYTES / widest, 1, LARGEST_FETCH));
    }
    return true;
  }
}

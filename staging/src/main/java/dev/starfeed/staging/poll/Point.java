package dev.starfeed.staging.poll;

import dev.starfeed.staging.change.ChangeBuffer;
import dev.starfeed.staging.change.Position;
import java.time.Instant;

/** The end of a transaction. Its position says when all tables were last read to their ends. */
record Point(Position position, Instant time) implements ChangeBuffer.CommitPoint {
  static Point after(Instant reading) {
    return new Point(new Position(reading.toString()), reading);
  }

  /** Follows a reading in which some table failed. It differs from all earlier positions. */
  static Point afterPartOf(Instant reading, Position before) {
    return new Point(new Position(lastRead(before) + " " + reading), lastRead(before));
  }

  /** Long ago for the position of another type of source, which this one has replaced. */
  static Instant lastRead(Position position) {
    String text = position.text();
    return text.matches("\\d{4}-[\\d-]+T.*") ? Instant.parse(text.split(" ", 2)[0]) : Instant.EPOCH;
  }
}

package dev.starfeed.staging.mysql.binlog;

/**
 * A byte of the binlog.
 *
 * @param number of the file, which ends its name
 */
public record Offset(String file, long number, long bytes) implements Comparable<Offset> {
  /** Where a file's first event lies. */
  static final long FIRST = 4;

  private static final long HEADER_MAX = 0xffff_ffffL;

  public static Offset of(String file, long bytes) {
    return new Offset(file, Long.parseLong(file.substring(file.lastIndexOf('.') + 1)), bytes);
  }

  public Offset at(long otherBytes) {
    return new Offset(file, number, otherBytes);
  }

  /** A transaction can take a file past the 4 GB that an event's header can tell. */
  public boolean isBeyondHeaders() {
    return bytes > HEADER_MAX;
  }

  /** The first place from here on that a header would give as this. */
  public Offset advancedTo(long inHeader) {
    return at(bytes + ((inHeader - bytes) & HEADER_MAX));
  }

  public boolean isBefore(Offset other) {
    return compareTo(other) < 0;
  }

  @Override
  public int compareTo(Offset other) {
    return number != other.number
        ? Long.compare(number, other.number)
        : Long.compare(bytes, other.bytes);
  }

  @Override
  public String toString() {
    return file + ":" + bytes;
  }
}

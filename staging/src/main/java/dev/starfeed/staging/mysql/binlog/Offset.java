package dev.starfeed.staging.mysql.binlog;

/**
 * A byte of the binlog.
 *
 * @param number of the file, which ends its name
 */
public record Offset(String file, long number, long bytes) implements Comparable<Offset> {
  /** Where a file's first event lies. */
  static final long FIRST = 4;

  public static Offset of(String file, long bytes) {
    return new Offset(file, Long.parseLong(file.substring(file.lastIndexOf('.') + 1)), bytes);
  }

  public Offset at(long otherBytes) {
    return new Offset(file, number, otherBytes);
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

package dev.starfeed.loader.config;

/**
 * One entry under {@code sources}.
 *
 * @param reader {@code debezium} or {@code pgoutput}
 */
public record SourceConfig(String name, String where, String url, String reader) {
  /** Leaves out the URL, which may hold a password. */
  @Override
  public String toString() {
    return where;
  }
}

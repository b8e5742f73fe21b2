package dev.starfeed.ddl.source;

/** A table of one of the pipeline's sources. */
public record TableName(String source, String schema, String name) {
  @Override
  public String toString() {
    return schema + "." + name;
  }
}

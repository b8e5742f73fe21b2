package dev.starfeed.loader.config;

import dev.starfeed.staging.source.Source;
import dev.starfeed.staging.source.SourceContext;

/** One entry under {@code sources}. */
public record SourceConfig(
    String name, String where, String type, OnLostLog onLostLog, Opener opener) {
  /** Makes the source, which connects to nothing and starts nothing until it is used. */
  public interface Opener {
    Source open(SourceContext context);
  }

  /** Leaves out the settings, which may hold a password. */
  @Override
  public String toString() {
    return where;
  }
}

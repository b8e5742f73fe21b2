package dev.starfeed.loader.config;

import java.util.List;

/** {@code type: http}. */
final class HttpKind implements SourceKind {
  @Override
  public String type() {
    return "http";
  }

  @Override
  public List<Key> keys() {
    return List.of();
  }

  @Override
  public SourceConfig.Opener read(Block source) {
    source.report("Sources of this type are not supported", "Use a source of type postgres");
    return context -> {
      throw new UnsupportedOperationException(type());
    };
  }
}

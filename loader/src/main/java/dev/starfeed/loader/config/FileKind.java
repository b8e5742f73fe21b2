package dev.starfeed.loader.config;

import java.util.List;

/** {@code type: file}. */
final class FileKind implements SourceKind {
  @Override
  public String type() {
    return "file";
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

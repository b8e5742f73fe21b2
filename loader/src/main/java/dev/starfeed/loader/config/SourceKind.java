package dev.starfeed.loader.config;

import java.util.List;
import java.util.stream.Stream;

/** One type of source, as the pipeline file spells it. */
interface SourceKind {
  /** The word after {@code type:}. */
  String type();

  /** Its keys, apart from {@code type}. */
  List<Key> keys();

  /** Reads a source whose own keys have been checked, and reports mistakes to the block. */
  SourceConfig.Opener read(Block source);

  default Shape.Section section() {
    Key type = Key.required("type", new Shape.Choice(List.of(type())), Keys.TYPE_DESCRIPTION);
    return new Shape.Section(
        type() + " source", Stream.concat(Stream.of(type), keys().stream()).toList());
  }
}

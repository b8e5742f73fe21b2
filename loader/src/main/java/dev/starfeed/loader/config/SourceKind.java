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

  /** Whether it looks for changes on a schedule. If not, it follows a log. */
  default boolean isPolled() {
    return keys().contains(ScheduleKeys.EVERY);
  }

  default Shape.Section section() {
    Key type = Key.required("type", new Shape.Choice(List.of(type())), Keys.TYPE_DESCRIPTION);
    List<Key> ofLog = isPolled() ? List.of() : List.of(OnLostLog.KEY);
    return new Shape.Section(
        type() + " source", Stream.of(List.of(type), keys(), ofLog).flatMap(List::stream).toList());
  }
}

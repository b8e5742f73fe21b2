package dev.starfeed.loader.migrate;

import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.model.TargetSpec;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a target's table says of itself, so that it can be recognised and altered rightly after it
 * has left the pipeline file, or after {@code destroy}.
 */
public record Mark(
    String pipeline,
    TargetSpec.Kind kind,
    List<String> columns,
    List<String> origins,
    List<String> key,
    List<String> history,
    @Nullable String surrogate,
    boolean keepDeleted) {

  static Mark of(String pipeline, Target target, List<String> historyLeftBehind) {
    return new Mark(
        pipeline,
        target.kind(),
        Column.names(target.columns()),
        target.origins(),
        target.key(),
        Stream.concat(target.history().stream(), historyLeftBehind.stream()).toList(),
        target.surrogate(),
        target.keepDeleted());
  }
}

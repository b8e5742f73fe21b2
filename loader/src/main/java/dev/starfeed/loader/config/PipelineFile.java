package dev.starfeed.loader.config;

import dev.starfeed.ddl.model.TargetSpec;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A pipeline file that is right as far as can be told without looking at the sources. */
public record PipelineFile(
    Path path,
    String name,
    ZoneId timezone,
    boolean fullMode,
    @Nullable Schedule reloadEvery,
    List<SourceConfig> sources,
    WarehouseConfig warehouse,
    List<TargetSpec> targets) {

  /** Reads the file, or throws all of its problems at once. The result's path is absolute. */
  public static PipelineFile read(Path path, Map<String, String> environment) {
    return PipelineReader.read(path, environment);
  }
}

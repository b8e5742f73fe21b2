package dev.starfeed.staging.source;

import java.nio.file.Path;
import java.time.ZoneId;

/**
 * What every source knows of its pipeline.
 *
 * @param where the source's place in the pipeline file, for messages
 * @param folder where relative paths start
 */
public record SourceContext(
    String name, String where, Path folder, ZoneId timezone, Memory memory) {}

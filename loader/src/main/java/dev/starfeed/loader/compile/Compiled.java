package dev.starfeed.loader.compile;

import com.google.common.collect.ListMultimap;
import dev.starfeed.ddl.model.Star;

/**
 * The star that a pipeline file asks for.
 *
 * @param notes by target: what its names that could mean several things are taken for
 */
public record Compiled(Star star, ListMultimap<String, String> notes) {}

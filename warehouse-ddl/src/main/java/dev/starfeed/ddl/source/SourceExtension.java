package dev.starfeed.ddl.source;

import java.util.Set;

/**
 * An extension that a PostgreSQL source has installed.
 *
 * @param members the names of its functions, operators, types and dictionaries
 */
public record SourceExtension(String name, String schema, Set<String> members) {}

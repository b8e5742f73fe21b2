package dev.starfeed.it.simulation;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A row that a transaction wrote, or deleted if it has no values. */
record Write(String table, int id, @Nullable Map<String, String> values) {}

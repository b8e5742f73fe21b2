package dev.starfeed.loader.config;

import org.jspecify.annotations.Nullable;

/**
 * Where the star is kept.
 *
 * @param url null for the embedded warehouse
 */
public record WarehouseConfig(String where, @Nullable String url, String schema) {
  /** Leaves out the URL, which may hold a password. */
  @Override
  public String toString() {
    return where;
  }
}

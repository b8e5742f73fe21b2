package dev.starfeed.loader.warehouse;

import java.time.Instant;

/**
 * A key that is held back. The key and the reason may quote the source's values.
 *
 * @param key a JSON object; an empty one if all of the target's rows are held back
 */
public record Reject(String target, String key, String reason, Instant listedAt) {}

package dev.starfeed.loader.warehouse;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A key that is held back. The key and the reason may quote the source's values.
 *
 * @param key a JSON object; an empty one if all of the target's rows are held back
 * @param content a message or a file's row that could not be read, with odd bytes replaced. The
 *     target is then its source table, and the key its place
 */
public record Reject(
    String target, String key, String reason, Instant listedAt, @Nullable String content) {}

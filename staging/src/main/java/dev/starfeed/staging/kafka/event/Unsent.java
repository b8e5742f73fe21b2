package dev.starfeed.staging.kafka.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;

/** Knows Debezium's stand-in for a large value that an update left alone, in each of its shapes. */
final class Unsent {
  private static final String TEXT = "__debezium_unavailable_value";
  private static final byte[] BYTES = TEXT.getBytes(UTF_8);
  private static final Set<String> STRINGS =
      Set.of(
          TEXT,
          Base64.getEncoder().encodeToString(BYTES),
          HexFormat.of().formatHex(BYTES),
          "{\"" + TEXT + "\":\"" + TEXT + "\"}");
  private static final String IN_UUIDS = UUID.nameUUIDFromBytes(BYTES).toString();
  private static final int LONGEST = 2 * TEXT.length() + 7;

  private Unsent() {}

  static boolean is(Object value) {
    if (value instanceof String text) {
      return text.length() >= TEXT.length() && text.length() <= LONGEST && STRINGS.contains(text);
    }
    if (value instanceof List<?> list) {
      return list.size() == 1
          ? list.get(0) != null && (is(list.get(0)) || list.get(0).equals(IN_UUIDS))
          : list.size() == BYTES.length
              && IntStream.range(0, BYTES.length)
                  .allMatch(at -> Provenance.number(list.get(at)) == BYTES[at]);
    }
    return value instanceof byte[] bytes
        ? Arrays.equals(bytes, BYTES)
        : value instanceof Map<?, ?> map && map.containsKey(TEXT);
  }
}

package dev.starfeed.it.spark.select;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;

/** Reads a file of selects, one a line, each after any expectation and {@code =>}. */
final class Cases {
  private Cases() {}

  static Stream<Arguments> in(String file) throws IOException {
    return Resources.readLines(Resources.getResource("selects/" + file), StandardCharsets.UTF_8)
        .stream()
        .filter(line -> !line.isBlank() && !line.startsWith("#"))
        .map(
            line ->
                Arguments.of(
                    Splitter.on(" => ").limit(2).trimResults().splitToList(line).toArray()));
  }
}

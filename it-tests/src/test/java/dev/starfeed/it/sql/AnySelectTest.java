package dev.starfeed.it.sql;

import com.google.common.base.Splitter;
import dev.starfeed.it.rig.Project;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code -Dstarfeed.seeds=1-2000} runs other seeds. */
class AnySelectTest {
  private static final int SEEDS_PER_PIPELINE = 20;
  private static final int BATCHES = 4;

  private static List<Long> range() {
    return Splitter.on('-')
        .splitToStream(System.getProperty("starfeed.seeds", "1-60"))
        .map(Long::valueOf)
        .toList();
  }

  static LongStream firstSeeds() {
    // Seeds from 601 hold a query whose statements once outgrew the server's limits.
    return LongStream.concat(
            LongStream.of(601),
            LongStream.iterate(
                range().get(0), seed -> seed <= range().get(1), seed -> seed + SEEDS_PER_PIPELINE))
        .distinct();
  }

  @ParameterizedTest(name = "seeds from {0}")
  @MethodSource("firstSeeds")
  void staysEqualToThePlainQuery(long firstSeed) throws SQLException, IOException {
    try (Project project = new Project()) {
      new RandomStar(project, firstSeed)
          .staysEqual(
              LongStream.range(firstSeed, firstSeed + SEEDS_PER_PIPELINE).boxed().toList(),
              BATCHES);
    }
  }
}

package dev.starfeed.it.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.sql.RandomQuery;
import dev.starfeed.it.sql.RandomStar;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** {@code -Dstarfeed.spark.seed=100} starts at another seed. */
@Lengthy
class AnySelectOnSparkTest {
  private static final int QUERIES = 10;
  private static final int BATCHES = 2;
  private static final String UNLIKE_THE_STANDARD =
      ".*( IN \\(SELECT .*\\)\\)::int| ON .* NOT IN ).*";

  @Test
  void staysEqualToThePlainQuery() throws SQLException, IOException {
    long first = Long.getLong("starfeed.spark.seed", 1);
    try (SparkProject project = new SparkProject()) {
      RandomStar star = new RandomStar(project, first);
      List<Long> seeds =
          LongStream.range(first, first + 3 * QUERIES)
              // Outside WHERE, Spark's IN gives true or false where the standard's gives NULL.
              .filter(seed -> !RandomQuery.of(seed).sql().matches(UNLIKE_THE_STANDARD))
              .filter(star::takes)
              .limit(QUERIES)
              .boxed()
              .toList();
      assertThat(seeds).as("the queries that are also Spark SQL").hasSize(QUERIES);
      star.staysEqual(seeds, BATCHES);
    }
  }
}

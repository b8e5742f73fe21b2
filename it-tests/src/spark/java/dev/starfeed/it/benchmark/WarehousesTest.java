package dev.starfeed.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.spark.Lengthy;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Lengthy
class WarehousesTest {
  @Test
  void aTinyRunGivesATableOfItsOwn(@TempDir Path out) {
    assertThat(Benchmark.execute("--spark", "--tiny", "--runs=1", "--out=" + out)).isZero();

    assertThat(out.resolve("spark/performance.md"))
        .content()
        .contains("small batches", "Starfeed on PostgreSQL", "ten times the rows", "visible");
    assertThat(out.resolve("performance.md")).doesNotExist();
  }
}

package dev.starfeed.it.spark;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import dev.starfeed.it.rig.Checkout;
import dev.starfeed.it.rig.Needs;
import dev.starfeed.it.rig.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PackagingTest {
  @AutoClose private final SparkProject project = new SparkProject();

  @Test
  void theArchiveWithSparksClientLoadsATable() {
    project
        .fork(
            List.of(Needs.program("tar")),
            "-xzf",
            Needs.archive("starfeed-spark").toString(),
            "--strip-components=1")
        .await()
        .succeeds();
    project
        .source()
        .run(
            "CREATE TABLE t (id int PRIMARY KEY, day date); INSERT INTO t VALUES (1,"
                + " '2024-02-29')");
    project.pipeline("tables: {t: {from: t}}");
    List<String> launcher = List.of(project.folder().resolve("bin/starfeed").toString());

    project.fork(launcher, "run", "--once").await().succeeds();

    assertThat(project.lake().run("SELECT * FROM dw.t")).containsExactly("1|2024-02-29");
  }

  @Test
  @Lengthy
  void theLauncherBuildsSparksClientOnlyForAPipelineThatNeedsItAndKeepsBothBuilds()
      throws IOException {
    Path checkout = Checkout.copyInto(project);
    List<String> launcher = List.of(checkout.resolve("starfeed").toString());
    project.pipeline("tables: {t: {from: t}}");
    project.write("plain.yaml", "# type: spark\nsources: {a: {type: sparkle}}\n");
    project.write("brief.yaml", "warehouse: {type: 'spark', url: 'sc://127.0.0.1'}\n");

    assertThat(version(launcher, "-f", "plain.yaml")).contains("Building");
    assertThat(Checkout.jars(checkout)).doesNotContainPattern(Checkout.OF_SPARK);
    assertThat(version(launcher, "--file=brief.yaml")).contains("Building");
    assertThat(version(launcher, "-fplain.yaml")).doesNotContain("Building");

    Outcome query =
        project.fork(launcher, "sql", "SELECT add_months(DATE '2024-01-31', 1)").await();
    assertThat(query.succeeds().printed()).contains("2024-02-29").doesNotContain("Building");

    project.environment().put("STARFEED_SPARK", "0");
    assertThat(project.fork(launcher, "plan").await().exits(2).err()).contains("STARFEED_SPARK");
  }

  private String version(List<String> launcher, String... file) {
    return project
        .fork(launcher, ObjectArrays.concat(file, "--version"))
        .await()
        .succeeds()
        .printed();
  }
}

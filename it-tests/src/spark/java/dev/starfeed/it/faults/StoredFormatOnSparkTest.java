package dev.starfeed.it.faults;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.rig.Project;
import dev.starfeed.it.spark.Lake;
import dev.starfeed.it.spark.Lengthy;
import dev.starfeed.it.spark.SparkProject;
import dev.starfeed.spark.client.Names;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@link StoredFormatTest} shows of PostgreSQL, for the ledger and the Iceberg tables. */
@Lengthy
class StoredFormatOnSparkTest {
  /** Stands in a dump for the namespace, which is another in each test. */
  private static final String NAMESPACE = "dw_dumped";

  private static final String FORMAT = "SELECT value FROM dw_starfeed.ledger WHERE key = 'format'";

  private final SparkProject project = StoredFormatTest.withFees(new SparkProject());
  private final Lake lake = project.lake();

  @AfterEach
  void close() {
    project.close();
  }

  private void restore(String format) throws IOException {
    lake.run(Files.readString(dump(format)).replace(NAMESPACE, lake.namespace()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "2"})
  void aDumpOpensWholeAndGoesOnLoading(String format) throws IOException {
    restore(format);
    List<String> versions = Club.versions(project.warehouse());
    List<String> facts = project.warehouse().run(StoredFormatTest.FACTS);
    assertThat(facts).hasSize(3);
    assertThat(project.run("rejects").out()).contains("fact_fee", "Division by zero");

    Club.move(project, 2);
    project.run("reload").exits(3);

    assertThat(Club.versions(project.warehouse())).isEqualTo(versions);
    assertThat(project.warehouse().run(StoredFormatTest.FACTS)).isEqualTo(facts);
    assertThat(lake.value(FORMAT)).isEqualTo("2");

    project.source().run("UPDATE fee SET parts = 4 WHERE id = 3");
    Club.load(project, 3);

    assertThat(Club.history(project.warehouse())).isEqualTo("1 2 3");
    project.run("verify").succeeds();
  }

  @Test
  void aNewerFormatIsRefusedAndLeftAlone() throws IOException {
    restore("1");
    lake.rows("UPDATE dw_starfeed.ledger SET value = '999' WHERE key = 'format'");
    List<String> ledger = lake.run("SELECT * FROM dw_starfeed.ledger ORDER BY key");

    for (String command : List.of("run --once", "reload", "verify", "plan", "destroy")) {
      assertThat(project.run(command.split(" ", -1)).exits(2).err())
          .contains("format 999", "a later one");
    }

    assertThat(lake.run("SELECT * FROM dw_starfeed.ledger ORDER BY key")).isEqualTo(ledger);
    assertThat(Club.history(project.warehouse())).isEqualTo("1 2");
  }

  /** The folder's README says when to run this. */
  @Test
  @EnabledIfSystemProperty(named = "starfeed.dump", matches = "true")
  void dumpTheCurrentFormat() throws IOException {
    StoredFormatTest.loadWhatIsDumped(project);
    StringBuilder script = new StringBuilder();
    for (String schema : List.of("dw", "dw_starfeed")) {
      String namespace = schema.replace("dw", lake.namespace());
      script.append("CREATE NAMESPACE ").append(namespace).append(";\n");
      lake.tables(schema).forEach(table -> script.append(creation(namespace + "." + table)));
    }
    Files.writeString(
        dump(lake.value(FORMAT)), script.toString().replace(lake.namespace(), NAMESPACE));
  }

  private String creation(String table) {
    String properties =
        lake.rows("SHOW TBLPROPERTIES " + table).stream()
            .filter(row -> row.getString(0).matches("format-version|(starfeed|write)\\..*"))
            .map(row -> Names.string(row.getString(0)) + " = " + Names.string(row.getString(1)))
            .collect(joining(", "));
    String rows = "(SELECT collect_list(struct(*)) AS all FROM " + table + ")";
    return """
    CREATE TABLE %s USING iceberg TBLPROPERTIES (%s)
    AS SELECT inline(from_json(%s, %s));
    """
        .formatted(
            table,
            properties,
            Names.string(
                lake.value(
                    "SELECT to_json(all, map('timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSSX'))"
                        + " FROM "
                        + rows)),
            Names.string(
                lake.value("SELECT typeof(all) FROM " + rows).replaceAll("([\\w$]+):", "`$1`:")));
  }

  private static Path dump(String format) {
    return Project.ROOT.resolve("it-tests/src/test/resources/formats/spark-" + format + ".sql");
  }
}

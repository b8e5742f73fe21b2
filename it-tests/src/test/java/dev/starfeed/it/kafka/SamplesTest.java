package dev.starfeed.it.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Iterables;
import dev.starfeed.it.rig.Outcome;
import dev.starfeed.it.rig.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Events from other projects' tests. They run only where those lie beside the checkout. */
class SamplesTest extends Loading {
  private static final Path DATA = Project.ROOT.resolve("../shared/data");

  @BeforeEach
  void needSamples() {
    assumeTrue(
        Files.isDirectory(DATA.resolve("debezium-flink")),
        "The samples are not beside the checkout");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "data-schema-exclude",
        "data-schema-include",
        "postgres-data-schema-exclude",
        "postgres-data-schema-include",
        "postgres-data-replica-identity"
      })
  void flinksProducts(String file) throws IOException {
    Topic topic = sendLines(new Topic(1), "debezium-flink/debezium-" + file + ".txt");
    project.pipeline(topic.source("", ", key: id") + COPY);
    // Its delete has no old row, and the file has no keys.
    boolean nameless = file.endsWith("identity");
    project.run("run", "--once").exits(nameless ? 3 : 0);
    assertThat(project.warehouse().value("SELECT min(id), max(id), count(*) FROM item"))
        .isEqualTo(nameless ? "101|111|11" : "101|110|10");
    assertThat(
            project
                .warehouse()
                .run(
                    "SELECT description, round(weight::numeric, 2) FROM item WHERE id IN (106, 107,"
                        + " 110) ORDER BY id"))
        .containsExactly(
            "18oz carpenter hammer|1.00",
            "box of assorted rocks|5.10",
            "new water resistent white wind breaker|0.50");
  }

  @ParameterizedTest
  @ValueSource(strings = {"include", "exclude", "exclude-with-numeric-decimal"})
  void flinksWideTable(String file) throws IOException {
    JsonNode events =
        new ObjectMapper()
            .enable(
                com.fasterxml.jackson.databind.DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .readTree(
                DATA.resolve("debezium-flink-cdc/debezium-data-schema-" + file + ".json").toFile());
    Topic topic = new Topic(1);
    events.forEach(event -> topic.sendBytes(0, null, event.toPrettyString().getBytes(UTF_8)));
    project.pipeline(topic.source("", ", key: id") + COPY);
    Outcome asked = project.run("run", "--once").exits(2);
    assertThat(asked.err())
        .contains(
            file.equals("include")
                ? "big_un_z_c may"
                : "date_c may be a date or a time; time_c may");
    // The file with schemas needs these too: its schemas are of other types than its values.
    String columns =
        """
        , columns: {id: 'numeric(20,0)', big_c: bigint, big_un_c: 'numeric(20,0)', big_un_z_c: 'numeric(20,0)', \
        decimal_c: 'numeric(8,4)', decimal_un_c: 'numeric(8,4)', decimal_un_z_c: 'numeric(8,4)', numeric_c: 'numeric(6,0)', \
        big_decimal_c: %s, date_c: date, time_c: time micros, datetime3_c: timestamp millis, \
        datetime6_c: timestamp micros, timestamp_c: timestamptz, file_uuid: bytea, bit_c: bytea, tiny_blob_c: bytea, \
        blob_c: bytea, medium_blob_c: bytea, long_blob_c: bytea, json_c: jsonb, bit1_c: bool, \
        point_c: jsonb, geometry_c: jsonb, linestring_c: jsonb, polygon_c: jsonb, multipoint_c: jsonb, \
        multiline_c: jsonb, multipolygon_c: jsonb, geometrycollection_c: jsonb}\
        """
            .formatted(file.equals("include") ? "numeric" : "'numeric(65,1)'");
    project.pipeline(topic.source("", ", key: id" + columns) + COPY);
    load();
    assertThat(
            project
                .warehouse()
                .value(
                    "SELECT id, big_un_c, decimal_c, numeric_c, date_c, time_c, datetime3_c,"
                        + " datetime6_c, timestamp_c, blob_c, json_c FROM item"))
        .isEqualTo(
            "1|18446744073709551615|123.4567|346|2020-07-17|18:00:22|2020-07-17"
                + " 18:00:22.123|2020-07-17 18:00:22.123456|2020-07-17 18:33:22+00|\\x10|{\"key1\":"
                + " \"value1\"}");
  }

  @Test
  void paimonsTypes() throws IOException {
    project.pipeline(
        sendLines(new Topic(1), "debezium-paimon/alltype.txt").source("", ", key: _id") + COPY);
    project.run("run", "--once").succeeds();
    assertThat(
            project
                .warehouse()
                .value(
                    "SELECT pt, _bit::bigint, _numeric, _bigint_unsigned, _date, _datetime6,"
                        + " _timestamp, _time, _year, _json, _set, _point FROM item"))
        .isEqualTo(
            "1.1|1991|12345.110|20000000000|2023-03-23|2023-03-23 14:30:05.123456|2023-03-23"
                + " 22:00:10.123456+00|10:13:23|2023|{\"a\": \"b\"}|a,b|(1,1)");
  }

  @Test
  void paimonsNestedRow() throws IOException {
    project.pipeline(
        sendLines(new Topic(1), "debezium-paimon/nestedtype.txt").source("", ", key: id") + COPY);
    assertThat(load()).containsExactly("101|hammer|{\"row_key\": \"value\"}");
  }

  @Test
  void paimonsColumnThatAppearsAndChangesItsType() throws IOException {
    Topic topic = new Topic(1);
    project.pipeline(topic.source("", ", key: id") + COPY);
    List<String> last = new ArrayList<>();
    for (int step = 1; step <= 5; step++) {
      sendLines(topic, "debezium-paimon/schemaevolution-" + step + ".txt");
      load();
      last.add(Iterables.getLast(types()));
    }
    assertThat(last)
        .containsExactly(
            "weight|double precision", "age|integer", "age|bigint", "age|bigint", "age|text");
    sendLines(topic, "debezium-paimon/null-schema-delete.txt");
    load();
    assertThat(project.warehouse().run("SELECT id, weight, age FROM item ORDER BY id"))
        .containsExactly("103|0.8|18", "104|0.75|24", "105|0.75|24");
  }

  private static Topic sendLines(Topic topic, String file) throws IOException {
    Files.readAllLines(DATA.resolve(file)).stream()
        .filter(line -> line.startsWith("{"))
        .forEach(line -> topic.sendBytes(0, null, line.getBytes(UTF_8)));
    return topic;
  }
}

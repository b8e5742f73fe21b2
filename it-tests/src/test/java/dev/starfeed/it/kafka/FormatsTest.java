package dev.starfeed.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.rig.Broker;
import dev.starfeed.it.rig.Connector;
import dev.starfeed.it.rig.Database;
import io.debezium.transforms.ExtractNewRecordState;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a real connector writes, in each format and mode, loads as the source has it. */
class FormatsTest extends Loading {
  private static final String COLUMNS =
      """
      id int PRIMARY KEY, name text DEFAULT 'unnamed', small smallint, big bigint, price numeric(12,3), free numeric,
      ratio real, exact float8, ok bool, day date, clock time(3), moment timestamp(3), instant timestamptz,
      ref uuid, doc jsonb, raw bytea, words text[], days date[], story text
      """;
  private static final String ROWS =
      """
      INSERT INTO item VALUES
        (1, E'a\\t"b"\\\\ é 漢 🙂\\n', -32768, 9223372036854775807, -123456789.125, 0.000000000000000000001, 0.1, '-0', true,
         '1969-12-31', '23:59:59.999', '1900-01-01 00:00:00.001', '2024-03-10 09:30:00.000001+00',
         '00000000-0000-4000-8000-000000000001', '{"a": [1.50, null]}', '\\x005cff', ARRAY['NULL', NULL, '', 'a,"b'],
         '{2024-02-29}', (SELECT string_agg(md5(g::text), '') FROM generate_series(1, 400) g)),
        (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
        (3, '', 0, 0, 0.5, 100000000000000000000000, 'NaN', '-Infinity', false, '9999-12-31', '00:00', '2262-01-01', '1970-01-01 00:00+00',
         NULL, '"x"', '', '{}', '{}', '');
      """;
  private static final String DECLARED =
      """
      , columns: {id: int, name: text, small: smallint, big: bigint, price: 'numeric(12,3) base64', free: numeric, \
      ratio: real, exact: float8, ok: bool, day: date, clock: time millis, moment: timestamp millis, \
      instant: timestamptz, ref: uuid, doc: jsonb, raw: bytea base64, words: 'text[]', days: 'date[]', story: text}\
      """;

  private final Database shop = project.source();
  private final Connector connector = new Connector(Broker.shared(), shop).partitions(2);
  private String identity = "DEFAULT";

  @ParameterizedTest
  @CsvSource({
    "precise, adaptive",
    "string, connect",
    "precise, isostring",
    "precise, nanoseconds",
    "string, microseconds",
    "precise, structured"
  })
  void jsonWithSchemas(String decimals, String times) {
    connector.set("decimal.handling.mode", decimals).set("time.precision.mode", times);
    loadsAsTheSourceHasIt(
        "",
        decimals.equals("string")
            ? ", columns: {price: 'numeric(12,3) string', free: numeric string}"
            : "",
        times.equals("adaptive") ? "" : "days");
  }

  @Test
  void jsonWithoutSchemas() {
    connector.converting(Connector.json(false, true), Connector.json(false, false));
    loadsAsTheSourceHasIt("", DECLARED, "");
  }

  @Test
  void avro() throws IOException {
    try (AvroRegistry registry = new AvroRegistry()) {
      connector.converting(registry, registry);
      loadsAsTheSourceHasIt(", registry: '" + registry.url() + "'", "", "");
    }
  }

  @ParameterizedTest
  @CsvSource({"rewrite-with-tombstone, 'op,lsn,source.ts_ms'", "tombstone, ''", "tombstone, lsn"})
  void flattenedRecords(String deletes, String fields) {
    try (ExtractNewRecordState<SourceRecord> flatten = new ExtractNewRecordState<>()) {
      flatten.configure(
          Map.of(
              "delete.tombstone.handling.mode",
              deletes,
              "add.fields",
              fields,
              "replace.null.with.default",
              "false"));
      connector.transforming(flatten::apply);
      // A tombstone does not say that its row has moved, so the large value must be sent again.
      identity = deletes.equals("tombstone") ? "FULL" : "DEFAULT";
      loadsAsTheSourceHasIt("", "", "");
    }
  }

  private void loadsAsTheSourceHasIt(String ofSource, String ofTable, String dropped) {
    try (connector) {
      shop.run(
          "CREATE TABLE item ("
              + COLUMNS
              + "); ALTER TABLE item REPLICA IDENTITY "
              + identity
              + "; "
              + ROWS);
      shop.run(dropped.isEmpty() ? "" : "ALTER TABLE item DROP " + dropped);
      connector.settle();
      project.pipeline(Topic.source(connector.topic("item"), ofSource, ofTable) + COPY);
      assertLevel();
      shop.run(
          "UPDATE item SET small = small + 1; DELETE FROM item WHERE id = 3; UPDATE item SET id ="
              + " id + 10; ALTER TABLE item ADD extra int; UPDATE item SET extra = 5");
      assertLevel();
      project.run("verify").succeeds();
    }
  }

  private void assertLevel() {
    connector.settle();
    load();
    assertThat(project.warehouse().sortedRows("TABLE item"))
        .isEqualTo(shop.sortedRows("TABLE item"));
  }

  @Test
  void aRegistryThatFailsLosesNothing() throws IOException {
    Schema row =
        SchemaBuilder.struct()
            .name("Row")
            .field("id", Schema.INT32_SCHEMA)
            .field("name", Schema.STRING_SCHEMA)
            .build();
    Schema wider = SchemaBuilder.struct().name("Row").field("id", Schema.INT64_SCHEMA).build();
    try (AvroRegistry registry = new AvroRegistry()) {
      Topic topic = new Topic(1);
      byte[] first =
          registry.fromConnectData("", row, new Struct(row).put("id", 1).put("name", "a"));
      topic.sendBytes(0, null, first);
      project.pipeline(
          topic.source(
                  ", registry: '" + registry.url().replace("reader:", "other:") + "'", ", key: id")
              + COPY);
      assertThat(project.run("run", "--once").exits(2).err())
          .contains("status 401")
          .doesNotContain(AvroRegistry.PASSWORD);
      project.pipeline(topic.source(", registry: '" + registry.url() + "'", ", key: id") + COPY);
      assertThat(load()).containsExactly("1|a");

      topic.sendBytes(
          0, null, registry.fromConnectData("", wider, new Struct(wider).put("id", 1L << 40)));
      registry.status = 503;
      assertThat(project.run("run", "--once").exits(1).err())
          .contains("status 503")
          .doesNotContain(AvroRegistry.PASSWORD);
      registry.status = 404;
      project.run("run", "--once").exits(3);
      registry.status = 200;
      project.run("rejects", "--retry").succeeds();
      assertThat(rows()).containsExactly("1|a", (1L << 40) + "|NULL");

      topic
          .sendBytes(0, null, new byte[] {0, 0, 0, 0, 0, 2, -2, -1, -1, -1, 15})
          .sendBytes(0, null, Arrays.copyOf(first, 6));
      assertThat(project.run("rejects", "--retry").exits(3).out())
          .contains("longer than its message", "does not fit its schema");
    }
  }
}

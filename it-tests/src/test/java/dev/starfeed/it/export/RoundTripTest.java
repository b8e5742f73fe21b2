package dev.starfeed.it.export;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.it.rig.Project;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What is exported and loaded back keeps its values and, as far as the format can, its types. */
class RoundTripTest {
  private static final String PLAIN = "id, big, price, long, ok, day, at, instant, code, note";

  @AutoClose private final Project project = new Project();

  @BeforeEach
  void seed() {
    project
        .warehouse()
        .run(
            """
            CREATE TABLE public.kinds (
              id int, big bigint, price numeric(8,2), long numeric, ok boolean, day date, at timestamp, instant timestamptz,
              code text, note text, small smallint, single real, double float8, clock time, uid uuid, bytes bytea,
              name varchar(9), doc jsonb, list int[], span interval, odd numeric, far date);
            INSERT INTO kinds VALUES
              (1, 9223372036854775807, -5, 123456789012345678901234567890123456789012345.5, true, '2024-02-29',
               '2024-10-27 02:30:00.000001', '2024-10-27 00:30Z', '007', E'=1+1,"é"\\n\\\\', -3, 0.1, 0.1::float8 + 0.2,
               '23:59:59.5', '00000000-0000-0000-0000-00000000000a', '\\x00ff', '12', '{"a": {"b": [1.10]}}', '{1,NULL}',
               '1 mon -2 days 00:00:03', 'NaN', 'infinity'),
              (2, -1, 10.5, 1, false, '1500-01-01', '1969-12-31 23:59:59', '2024-10-27 01:30Z', '010', '', 0, 'NaN',
               '-Infinity', '00:00', gen_random_uuid(), '', '', '"text"', '{}', '0', 1.50, '0044-03-15 BC');
            INSERT INTO kinds (id) VALUES (3)
            """);
  }

  @Test
  void parquetKeepsEveryType() {
    loadBack("*", "a.parquet", fileSource("a.parquet", ""));
    assertThat(rows("*", "back")).isEqualTo(rows("*", "kinds"));
    assertThat(types("dw.back")).isEqualTo(types("public.kinds"));
  }

  @Test
  void anEmptyParquetFileKeepsThemToo() {
    project.warehouse().run("TRUNCATE kinds");
    loadBack(PLAIN + ", doc", "a.parquet", fileSource("a.parquet", ""));
    assertThat(types("dw.back")).contains("integer", "numeric(8,2)", "date", "jsonb");
  }

  @Test
  void sqliteKeepsEveryValue() {
    String columns =
        PLAIN + ", small, single, double, clock, uid, bytes, name, doc, list, span, far";
    loadBack(columns, "kinds.sqlite", "{type: jdbc, url: 'sqlite:kinds.sqlite'}");
    assertThat(rows(columns, "back")).isEqualTo(rows(columns, "kinds"));
    assertThat(types("dw.back").subList(1, 10)).isEqualTo(types("public.kinds").subList(1, 10));
  }

  @Test
  void csvKeepsPlainValues() {
    keepsPlainValues("a.csv", ", formula_guard: remove");
  }

  @Test
  void jsonLinesKeepPlainValues() {
    keepsPlainValues("a.jsonl", "");
  }

  private void keepsPlainValues(String file, String settings) {
    loadBack(PLAIN, file, fileSource(file, settings));
    assertThat(rows(PLAIN, "back")).isEqualTo(rows(PLAIN, "kinds"));
    assertThat(types("dw.back").subList(3, 10)).isEqualTo(types("public.kinds").subList(3, 10));
  }

  private static String fileSource(String file, String settings) {
    return "{type: file, settle: 0, tables: {kinds: {path: " + file + settings + "}}}";
  }

  private void loadBack(String columns, String file, String source) {
    project.pipeline(
        "sources:\n  out: %s\ntables: {back: {from: kinds}}\ntimezone: Europe/Berlin"
            .formatted(source));
    project.run("sql", "--output", file, "SELECT " + columns + " FROM public.kinds").succeeds();
    project.run("run", "--once").succeeds();
  }

  private List<String> rows(String columns, String table) {
    return project.warehouse().run("SELECT " + columns + " FROM " + table + " ORDER BY id");
  }

  private List<String> types(String table) {
    return project
        .warehouse()
        .run(
            """
            SELECT format_type(atttypid, atttypmod) FROM pg_attribute
            WHERE attrelid = '%s'::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum
            """
                .formatted(table));
  }
}

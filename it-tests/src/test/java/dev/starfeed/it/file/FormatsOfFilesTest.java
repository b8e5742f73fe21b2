package dev.starfeed.it.file;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.starfeed.it.rig.Project;
import dev.starfeed.staging.duckdb.DuckDb;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.stream.Stream;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Files that other programs have written, all the way into the warehouse. */
class FormatsOfFilesTest {
  private static final Path SPECTRUM = Project.ROOT.resolveSibling("shared/data/csv-spectrum");

  private final Project project = new Project();

  @AfterEach
  void close() {
    project.close();
  }

  private void copying(String table) {
    project.pipeline(
        "sources: {drops: {type: file, settle: 0, tables: {t: %s}}}\ntables: {t: {from: t}}"
            .formatted(table));
  }

  private String columns() {
    return project
        .warehouse()
        .value(
            "SELECT string_agg(attname || ' ' || format_type(atttypid, atttypmod), ', ' ORDER BY"
                + " attnum) FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0");
  }

  @Test
  void parquetBringsItsTypes() throws IOException, SQLException {
    Path file = project.folder().resolve("t.parquet");
    try (DuckDb duck = DuckDb.open();
        Statement statement = duck.connection().createStatement()) {
      Path made = duck.folder().resolve("t.parquet");
      statement.execute(
          """
          COPY (SELECT 1::int AS "Id", '007' AS code, '' AS note, 1.250::decimal(9,3) AS price, 1e-7::double AS ratio,
                  'nan'::float AS odd, true AS ok, DATE '0044-03-15' AS day, TIMESTAMPTZ '2024-01-31 12:00:00.5+02' AS seen,
                  '\\x00\\xff'::blob AS bytes, [1, 2] AS list, {'a': {'b': NULL::int}, 'c': 'x'} AS nested)
          TO '%s'
          """
              .formatted(made));
      Files.copy(made, file);
    }
    copying("{path: t.parquet}");

    project.run("run", "--once").succeeds();

    assertThat(columns())
        .isEqualTo(
            "id integer, code text, note text, price numeric(9,3), ratio double precision, odd"
                + " real, ok boolean, day date, seen timestamp with time zone, bytes bytea, list"
                + " jsonb, nested_a_b integer, nested_c text");
    List<String> rows =
        List.of(
            "1|007||1.250|1e-07|NaN|t|0044-03-15|2024-01-31 10:00:00.5+00|\\x00ff|[1, 2]|NULL|x");
    assertThat(project.warehouse().run("TABLE t")).isEqualTo(rows);

    Files.write(file, Files.readAllBytes(file));
    project.run("run", "--once").succeeds();
    Files.writeString(file, "PAR1 and no more");
    assertThat(project.run("run", "--once").exits(1).err()).contains("t.parquet", "cut short");
    assertThat(project.warehouse().run("TABLE t")).isEqualTo(rows);
  }

  @Test
  void aSheetIsReadAsItIsShown() throws IOException {
    try (OutputStream out = Files.newOutputStream(project.folder().resolve("t.xlsx"));
        Workbook book = new Workbook(out, "test", "1.0")) {
      book.newWorksheet("Cover").value(0, 0, "Nothing here");
      Worksheet sheet = book.newWorksheet("Sales");
      sheet.value(0, 1, "Sales in January");
      List<String> header = List.of("Day", "Sold at", "Zip", "Unit price", "Paid", "Item");
      for (int column = 0; column < header.size(); column++) {
        sheet.value(2, column + 1, header.get(column));
      }
      sheet.value(4, 1, LocalDate.of(2024, 1, 31));
      sheet.style(4, 1).format("dd/mm/yyyy").set();
      sheet.value(4, 2, LocalDateTime.of(2024, 1, 31, 9, 5, 7));
      sheet.style(4, 2).format("yyyy-mm-dd hh:mm:ss").set();
      sheet.value(4, 3, 150);
      sheet.style(4, 3).format("00000").set();
      sheet.value(4, 4, 1.125);
      sheet.value(4, 5, true);
      sheet.value(4, 6, "Åse & Bo");
    }
    copying("{path: t.xlsx, sheet: sales}");

    project.run("run", "--once").succeeds();

    assertThat(columns())
        .isEqualTo(
            "day date, sold_at timestamp without time zone, zip text, unit_price numeric, paid"
                + " boolean, item text");
    assertThat(project.warehouse().run("TABLE t"))
        .containsExactly("2024-01-31|2024-01-31 09:05:07|00150|1.125|t|Åse & Bo");
  }

  /** Each file is held to its JSON twin, as PostgreSQL reads that. */
  @Test
  void readsCsvSpectrum() throws IOException {
    assumeTrue(Files.isDirectory(SPECTRUM), "csv-spectrum is there");
    List<String> names;
    try (Stream<Path> files = Files.list(SPECTRUM.resolve("csvs"))) {
      names = files.map(file -> file.getFileName().toString().replace(".csv", "")).toList();
    }
    project.pipeline(
        "sources: {drops: {type: file, tables: {%s}}}\ntables: {%s}"
            .formatted(
                names.stream()
                    .map(name -> "%1$s: {path: '%2$s/csvs/%1$s.csv'}".formatted(name, SPECTRUM))
                    .collect(joining(", ")),
                names.stream().map("%1$s: {from: %1$s}"::formatted).collect(joining(", "))));

    project.run("run", "--once").succeeds();

    // This one's twin has other values than it has.
    assertThat(names).hasSize(12).contains("location_coordinates");
    assertThat(
            project
                .warehouse()
                .value("SELECT contact_phone_number, cities FROM location_coordinates"))
        .isEqualTo("2095257564|Modesto");
    for (String name : names.stream().filter(one -> !one.startsWith("location")).toList()) {
      String twin = Files.readString(SPECTRUM.resolve("json/" + name + ".json"));
      assertThat(
              project
                  .warehouse()
                  .sortedRows(
                      "SELECT (SELECT jsonb_object_agg(key, value) FROM jsonb_each_text(to_jsonb(t))) FROM \"%s\" t"
                          .formatted(name)))
          .as(name)
          .isEqualTo(
              project
                  .warehouse()
                  .sortedRows("SELECT jsonb_array_elements($twin$" + twin + "$twin$)"));
    }
  }
}

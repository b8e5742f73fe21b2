package dev.starfeed.loader.config;

import dev.starfeed.ddl.model.TargetSpec;
import dev.starfeed.ddl.problem.ProblemException;
import dev.starfeed.ddl.problem.Spelling;
import dev.starfeed.staging.s3.S3;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads {@code exports}. */
final class ExportReader {
  private static final Shape TEXT = new Shape.Text();
  private static final Key TABLE =
      Key.optional("table", TEXT, "The table, dimension or fact to write.");
  private static final Key SELECT =
      Key.optional("select", TEXT, "In place of table: a query on the warehouse's tables.");
  private static final Key PATH =
      Key.required(
          "path", TEXT, "A file or an s3:// URL that ends in .parquet, .csv, .jsonl or .sqlite.");
  private static final Key AS =
      Key.optional(
          "as", TEXT, "The table's name in SQLite; by default its own, or else the export's.");
  private static final Key EVERY =
      Key.optional(
          "every",
          TEXT,
          "When the daemon writes it: an interval or a cron expression. Left out: after changes.");

  static final Key EXPORTS =
      Key.optional(
          "exports",
          new Shape.Entries(
              new Shape.Section("file export", List.of(TABLE, SELECT, PATH, AS, EVERY, S3Keys.S3))),
          "Files to write from the warehouse's tables, by name.");

  private ExportReader() {}

  static List<ExportSpec> read(Block top, Path folder, List<TargetSpec> targets) {
    List<String> known = targets.stream().map(TargetSpec::name).toList();
    List<ExportSpec> exports = new ArrayList<>();
    for (Block block : top.entries(EXPORTS, name -> "export " + name)) {
      block.checkKeys();
      if (block.has(TABLE) ? block.has(SELECT) : block.lacks(TABLE) && block.lacks(SELECT)) {
        block.report("An export takes either 'table' or 'select'", "Give one of them");
      }
      String table = block.text(TABLE).orElse(null);
      if (table != null && !known.contains(table)) {
        block.report(
            TABLE,
            "The pipeline has no table " + Document.quoted(table),
            Spelling.suggest(table, known));
      }
      String select = block.text(SELECT).orElse(null);
      Schedule every = block.schedule(EVERY).orElse(null);
      output(block, folder, block.text(AS).orElse(table != null ? table : block.name()))
          .ifPresent(
              output -> {
                checkApart(block, output, exports);
                checkNoInput(
                    block,
                    output,
                    folder,
                    withInputs(table != null ? table : String.valueOf(select), targets));
                exports.add(new ExportSpec(block.name(), table, select, output, every));
              });
    }
    return List.copyOf(exports);
  }

  private static Optional<Output> output(Block block, Path folder, String table) {
    S3.Settings store = S3Keys.read(block);
    try {
      return block.text(PATH).map(path -> Output.of(path, folder, table, store, block.where()));
    } catch (ProblemException e) {
      e.problems().forEach(problem -> block.report(PATH, problem.what(), problem.remedy()));
      return Optional.empty();
    }
  }

  private static void checkNoInput(Block block, Output output, Path folder, String madeFrom) {
    block
        .inputs()
        .forEach(
            (table, glob) -> {
              if (glob.catches(folder, output.path())) {
                block.report(
                    PATH,
                    "A source would read this export back, as one of " + glob.text(),
                    "Write it to another folder, or narrow that path");
              } else if (glob.names(folder, output.path()) && mentions(madeFrom, table)) {
                block.report(
                    PATH,
                    "This export would overwrite the file that it is made from, that of table "
                        + table,
                    "Write it to another path");
              }
            });
  }

  /** A text, followed by the selects of the targets that it names, and of those that they name. */
  private static String withInputs(String text, List<TargetSpec> targets) {
    for (TargetSpec target : targets) {
      if (mentions(text, target.name())) {
        return withInputs(
            text + " " + (target.from() != null ? target.from() : target.select()),
            targets.stream().filter(other -> !other.equals(target)).toList());
      }
    }
    return text;
  }

  private static boolean mentions(String text, String name) {
    return Pattern.compile("(?iU)(?<!\\w)" + Pattern.quote(name) + "(?!\\w)").matcher(text).find();
  }

  private static void checkApart(Block block, Output output, List<ExportSpec> others) {
    for (ExportSpec other : others) {
      if (output.collidesWith(other.output())) {
        block.report(
            PATH, "The export " + other.name() + " writes there too", "Give it a path of its own");
      }
    }
  }
}

package dev.starfeed.loader.cli;

import dev.starfeed.loader.config.PipelineFile;
import dev.starfeed.loader.engine.Pipeline;
import dev.starfeed.loader.print.Json;
import dev.starfeed.loader.print.TextTable;
import dev.starfeed.loader.warehouse.Reject;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "rejects",
    description =
        "List the keys that are held back, and why. Each loads by itself once the source is fixed.",
    footerHeading = Starfeed.EXAMPLES,
    footer = {"  starfeed rejects", "  starfeed rejects --json"})
final class RejectsCommand extends PipelineCommand {
  @Option(names = "--json", description = "Print them as a JSON array.")
  private boolean json;

  @Override
  int run(Pipeline pipeline, PipelineFile file, Shell shell) {
    List<Reject> rejects = pipeline.rejects();
    if (json) {
      Json.print(rejects, shell.out());
    } else if (rejects.isEmpty()) {
      shell.out().println("Nothing is held back.");
    } else {
      TextTable table =
          new TextTable(shell.out(), List.of("table", "key", "since", "reason"), Set.of());
      rejects.forEach(
          reject ->
              table.add(
                  List.of(
                      reject.target(),
                      reject.key(),
                      reject.listedAt().truncatedTo(ChronoUnit.SECONDS).toString(),
                      reject.reason())));
      table.flush();
    }
    return Exit.DONE;
  }
}

package dev.starfeed.loader.cli;

import dev.starfeed.loader.check.Checkup;
import dev.starfeed.loader.config.PipelineFile;
import dev.starfeed.loader.engine.Pipeline;
import dev.starfeed.loader.print.Json;
import dev.starfeed.loader.print.Words;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "check",
    description =
        "Test the file, the connections, the settings and the privileges. Changes nothing.",
    footerHeading = Starfeed.EXAMPLES,
    footer = {"  starfeed check", "  starfeed check -f retail.yaml --json"})
final class CheckCommand extends PipelineCommand {
  @Option(names = "--json", description = "Print the problems and warnings as JSON.")
  private boolean json;

  @Override
  int run(Pipeline pipeline, PipelineFile file, Shell shell) {
    Checkup checkup = Checkup.of(pipeline, file);
    if (json) {
      Json.print(checkup, shell.out());
    } else {
      checkup.problems().forEach(problem -> shell.out().println("problem: " + problem + "\n"));
      checkup.warnings().forEach(warning -> shell.out().println("warning: " + warning + "\n"));
      shell.out().println(verdict(checkup));
    }
    return checkup.problems().isEmpty() ? Exit.DONE : Exit.WRONG_SETUP;
  }

  private static String verdict(Checkup checkup) {
    if (checkup.problems().isEmpty()) {
      return "No problems. Next: starfeed run";
    }
    return Words.count(checkup.problems().size(), "problem")
        + (checkup.complete() ? "." : ". More can be checked once that is put right.");
  }
}

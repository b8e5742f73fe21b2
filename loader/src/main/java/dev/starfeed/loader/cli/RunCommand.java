package dev.starfeed.loader.cli;

import dev.starfeed.loader.config.PipelineFile;
import dev.starfeed.loader.engine.Control;
import dev.starfeed.loader.engine.Pipeline;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "run",
    description = "Load the star if need be, then follow changes until stopped.",
    footerHeading = Starfeed.EXAMPLES,
    footer = {"  starfeed run", "  starfeed run --once -f retail.yaml"})
final class RunCommand extends PipelineCommand {
  @Option(
      names = "--once",
      description = "Load all that the source has committed by now, and exit.")
  private boolean once;

  @Override
  int run(Pipeline pipeline, PipelineFile file, Shell shell) {
    if (once) {
      return Exit.afterLoad(pipeline.runOnce());
    }
    pipeline.follow(Control.NEVER);
    return Exit.DONE;
  }
}

package dev.starfeed.loader.cli;

import dev.starfeed.loader.config.PipelineFile;
import dev.starfeed.loader.engine.Pipeline;
import java.util.concurrent.Callable;
import picocli.CommandLine.ParentCommand;

/** A command that works on the pipeline of a file. A request to stop reaches the pipeline. */
abstract class PipelineCommand implements Callable<Integer> {
  @ParentCommand private Starfeed starfeed;

  /** Returns the exit status. */
  abstract int run(Pipeline pipeline, PipelineFile file, Shell shell);

  PipelineFile read(Starfeed parent) {
    return parent.readFile();
  }

  @Override
  public final Integer call() {
    Shell shell = starfeed.shell();
    PipelineFile file = read(starfeed);
    try (Progress progress = new Progress(shell);
        Pipeline pipeline = Pipeline.open(file, progress)) {
      shell.stop().whenRequested(pipeline::stop);
      return run(pipeline, file, shell);
    }
  }
}

package dev.starfeed.loader.cli;

import dev.starfeed.loader.config.PipelineFile;
import dev.starfeed.loader.engine.Pipeline;
import dev.starfeed.loader.export.Exporter;
import dev.starfeed.loader.job.Handover;
import dev.starfeed.loader.job.Result;
import dev.starfeed.loader.job.Task;
import dev.starfeed.loader.replica.Replica;
import java.util.concurrent.Callable;
import picocli.CommandLine.ParentCommand;

/** A command whose work is the writer's, and so is handed to the daemon if one is running. */
abstract class TaskCommand implements Callable<Integer> {
  @ParentCommand Starfeed starfeed;

  final Result perform(PipelineFile file, Task task) {
    Shell shell = starfeed.shell();
    try (Progress progress = new Progress(shell);
        Pipeline pipeline = Pipeline.open(file, progress)) {
      shell.stop().whenRequested(pipeline::stop);
      Result result =
          new Handover(pipeline, file, progress, shell.stop()::isRequested)
              .run(task, System.getProperty("user.name") + "@" + Replica.host());
      // Here even if a daemon did the loading, so that the files are there when the command ends.
      if (task.kind() != Task.Kind.VERIFY) {
        Exporter exporter = new Exporter(pipeline);
        shell.stop().whenRequested(exporter::stop);
        exporter.write(file.exports());
      }
      return result;
    }
  }
}

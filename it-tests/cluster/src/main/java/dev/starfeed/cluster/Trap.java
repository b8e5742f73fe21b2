package dev.starfeed.cluster;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import org.apache.spark.TaskContext;

/**
 * Holds one task of a MERGE as it begins to write, so that a test can kill its executor just then.
 *
 * <p>The property {@code starfeed.trap} names a folder. A test sets the trap with a file {@code
 * set} there, which holds a part of a path. The task that is caught leaves a file {@code sprung}
 * with a line each for its process id, its task id and its statement.
 */
final class Trap {
  private Trap() {}

  static void spring(String written) throws IOException {
    String folder = System.getProperty("starfeed.trap");
    TaskContext task = TaskContext.get();
    if (folder == null || task == null) {
      return;
    }
    String request = Objects.toString(task.getLocalProperty("callSite.long"), "");
    Path set = Path.of(folder, "set");
    Path taken = Path.of(folder, "taken");
    try {
      if (!request.contains("MERGE INTO") || !written.contains(Files.readString(set))) {
        return;
      }
      Files.move(set, taken);
    } catch (NoSuchFileException notSet) {
      return;
    }
    Files.writeString(
        taken,
        "%d\n%d\n%s"
            .formatted(
                ProcessHandle.current().pid(),
                task.taskAttemptId(),
                request.substring(request.indexOf("MERGE INTO")).replace('\n', ' ')));
    Files.move(taken, Path.of(folder, "sprung"));
    Uninterruptibles.sleepUninterruptibly(Duration.ofHours(1));
  }
}

package dev.starfeed.it.benchmark;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A folder with each job's latest result, from whichever invocation, and a table and chart of all.
 */
record Results(Path folder, List<Job> jobs) {
  private static final ObjectMapper JSON = new ObjectMapper();

  void save(List<Result> fresh) throws IOException {
    for (Result result : fresh) {
      JSON.writerWithDefaultPrettyPrinter().writeValue(file(result.job()).toFile(), result);
    }
    List<Result> all = all();
    Files.writeString(folder.resolve("performance.md"), Table.of(all));
    Files.writeString(folder.resolve("performance.svg"), Chart.of(all));
  }

  List<Result> all() throws IOException {
    List<Result> all = new ArrayList<>();
    for (Job job : jobs) {
      if (Files.exists(file(job))) {
        all.add(JSON.readValue(file(job).toFile(), Result.class));
      }
    }
    return all;
  }

  private Path file(Job job) {
    return folder.resolve(job.id() + ".json");
  }
}

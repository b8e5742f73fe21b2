package dev.starfeed.it.benchmark;

import static com.google.common.base.Verify.verify;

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

  /** Puts the tables between the marks in the manual's page, and the chart beside the page. */
  void publish(Path page) throws IOException {
    List<Result> all = all();
    String chart = "![Starfeed's rate beside each peer's, with the targets](performance.svg)\n\n";
    String text = fill(Files.readString(page), "results", chart + Table.of(all));
    Files.writeString(page, fill(text, "phases", Table.phases(all)));
    Files.writeString(page.resolveSibling("performance.svg"), Chart.of(all));
  }

  private static String fill(String page, String mark, String content) {
    String open = "<!-- " + mark + " -->\n";
    int start = page.indexOf(open);
    int end = page.indexOf("<!-- /" + mark + " -->");
    verify(start >= 0 && end > start, "The page has no marks for its %s", mark);
    return page.substring(0, start) + open + "\n" + content + "\n" + page.substring(end);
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

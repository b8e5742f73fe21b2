package dev.starfeed.loader.print;

import static java.util.stream.Collectors.joining;

import dev.starfeed.loader.verify.VerifyReport;
import java.util.ArrayList;
import java.util.List;

/** What {@code verify} found, as lines for people. */
public final class Findings {
  private Findings() {}

  public static List<String> of(VerifyReport report) {
    List<String> lines = new ArrayList<>();
    for (VerifyReport.Difference difference : report.found()) {
      lines.add(
          difference.table()
              + ", "
              + Words.count(difference.keys(), "key")
              + ": "
              + difference.what());
      difference.sample().forEach(key -> lines.add("  " + TextTable.visible(key)));
      if (difference.keys() > difference.sample().size()) {
        lines.add("  ...");
      }
    }
    if (report.remaining().isEmpty()) {
      lines.add((report.found().isEmpty() ? "" : "Repaired. ") + "Every table equals its SELECT.");
    } else {
      lines.add(
          "Differences remain in "
              + report.remaining().stream()
                  .map(VerifyReport.Difference::table)
                  .distinct()
                  .collect(joining(", "))
              + ".");
    }
    if (report.rejects() > 0) {
      lines.add(
          "Not compared: "
              + Words.count(report.rejects(), "key")
              + " held back. See: starfeed rejects");
    }
    return lines;
  }
}

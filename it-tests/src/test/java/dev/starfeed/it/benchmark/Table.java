package dev.starfeed.it.benchmark;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;

/** Results as a Markdown table. */
final class Table {
  private static final String HEAD =
      """
      | job | size | runs | Starfeed | peer | peer's rate | times as fast | target | verdict | peak RSS, MB |
      |---|---|--:|--:|---|--:|--:|--:|---|--:|
      """;

  private Table() {}

  static String of(List<Result> results) {
    return results.stream().map(Table::row).collect(joining("", HEAD, ""));
  }

  private static String row(Result result) {
    Job job = result.job();
    boolean compared = result.compared();
    return List.of(
            job.title(),
            result.size(),
            Integer.toString(result.ours().size()),
            figure(result),
            compared ? job.peer().title() : "",
            compared ? result.peerRate().format("%,.0f") : "",
            compared ? result.ratio().format("%.2f") : "",
            target(job),
            result.verdict(),
            result.residentMb() == 0 ? "" : Long.toString(result.residentMb()))
        .stream()
        .map(cell -> cell.replace("|", "\\|"))
        .collect(joining(" | ", "| ", " |\n"));
  }

  private static String figure(Result result) {
    if (result.failed()) {
      return "";
    }
    return result.job().measuresRate()
        ? result.figure().format("%,.0f") + " " + result.job().unit() + "/s"
        : result.figure().format("%.2f") + " s";
  }

  private static String target(Job job) {
    if (job.target() == 0) {
      return "";
    }
    String number =
        new BigDecimal(job.target(), new MathContext(2)).stripTrailingZeros().toPlainString();
    return job.measuresRate() ? number : "under " + number + " s";
  }
}

package dev.starfeed.loader.print;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Prints rows in aligned columns. The first rows set the widths, so any number can stream through.
 */
public final class TextTable {
  private static final int MEASURED_ROWS = 1000;
  private static final int WIDEST = 80;
  private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

  private final PrintWriter out;
  private final Set<Integer> rightAligned;
  private final int[] widths;
  private final List<List<String>> held = new ArrayList<>();
  private boolean started;

  public TextTable(PrintWriter out, List<String> headings, Set<Integer> rightAligned) {
    this.out = out;
    this.rightAligned = rightAligned;
    this.widths = new int[headings.size()];
    add(headings);
  }

  public void add(List<String> row) {
    List<String> cells = row.stream().map(TextTable::visible).toList();
    if (started) {
      print(cells);
      return;
    }
    for (int i = 0; i < widths.length; i++) {
      widths[i] = Math.max(widths[i], Math.min(WIDEST, width(cells.get(i))));
    }
    held.add(cells);
    if (held.size() > MEASURED_ROWS) {
      flush();
    }
  }

  /** Prints the rows that were held back to be measured. */
  public void flush() {
    if (!started) {
      started = true;
      held.add(1, Arrays.stream(widths).mapToObj("-"::repeat).toList());
      held.forEach(this::print);
    }
  }

  /** Keeps a value on one line, and keeps it from steering the terminal. */
  public static String visible(String value) {
    return CONTROL
        .matcher(value)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    switch (found.group()) {
                      case "\n" -> "\\n";
                      case "\t" -> "\\t";
                      default -> String.format("\\x%02x", (int) found.group().charAt(0));
                    }));
  }

  private void print(List<String> cells) {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < widths.length; i++) {
      String padding = " ".repeat(Math.max(0, widths[i] - width(cells.get(i))));
      line.append(i == 0 ? "" : "  ");
      if (rightAligned.contains(i)) {
        line.append(padding).append(cells.get(i));
      } else {
        line.append(cells.get(i)).append(i == widths.length - 1 ? "" : padding);
      }
    }
    out.println(line);
  }

  private static int width(String text) {
    return text.codePointCount(0, text.length());
  }
}

package dev.starfeed.staging.file.format;

import java.util.Collections;
import java.util.List;

/** A number of fields, and how many records have it. */
record Width(int fields, int records) {
  static final Width NONE = new Width(1, 0);

  /** That of the table among some records, which may begin with titles and hold bad rows. */
  static Width usualAmong(List<Integer> widths) {
    Width best = NONE;
    for (int fields : widths.stream().distinct().toList()) {
      int first = widths.indexOf(fields);
      int records = Collections.frequency(widths, fields);
      boolean likely = first == 0 || (records > 1 && 2 * records >= widths.size() - first);
      Width width = new Width(fields, records);
      if (fields > 1 && likely && width.beats(best)) {
        best = width;
      }
    }
    return best;
  }

  boolean beats(Width other) {
    return records > other.records || (records == other.records && fields > other.fields);
  }
}

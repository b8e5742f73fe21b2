package dev.starfeed.loader.verify;

import java.util.List;

/**
 * What {@code verify} found.
 *
 * @param tables how many mirrors and targets it compared
 * @param remaining the differences that are still there; all that were found, unless it repaired
 * @param rejects how many keys are held back, and so were not compared
 */
public record VerifyReport(
    int tables, List<Difference> found, List<Difference> remaining, long rejects) {
  /**
   * One kind of fault in one table.
   *
   * @param table a target, or a source table whose mirror is at fault
   * @param sample the first few of the keys, as JSON objects
   */
  public record Difference(String table, String what, long keys, List<String> sample) {}
}

package dev.starfeed.staging.file.type;

/**
 * How the fractions in a key have been written. Two spellings of one number, such as 4.1 and 4.10,
 * need a value that ends in a zero and another with fewer decimals.
 *
 * @param fewest decimals of any value
 * @param padded the most decimals of a value that ends in a zero
 */
public record Decimals(int fewest, int padded) {
  static final Decimals NONE = new Decimals(Integer.MAX_VALUE, 0);

  /** Of values that are no longer to be seen, so that 4.1 may be among them. */
  public static final Decimals UNKNOWN = new Decimals(1, 0);

  /** Of values that are no codes, so that any spelling of a number means that number. */
  static final Decimals OF_QUANTITIES = new Decimals(0, 0);

  Decimals with(int decimals, boolean endsInZero) {
    return new Decimals(Math.min(fewest, decimals), Math.max(padded, endsInZero ? decimals : 0));
  }

  boolean mayCollide() {
    return fewest < padded;
  }
}

package dev.starfeed.ddl.model;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The limits of a {@code numeric} that has some. */
public record Decimal(int precision, int scale) {
  private static final Pattern TYPE = Pattern.compile("numeric\\((\\d+),(-?\\d+)\\)");

  public static Optional<Decimal> of(String type) {
    Matcher size = TYPE.matcher(type);
    return size.matches()
        ? Optional.of(new Decimal(Integer.parseInt(size.group(1)), Integer.parseInt(size.group(2))))
        : Optional.empty();
  }

  public String type() {
    return "numeric(" + precision + "," + scale + ")";
  }
}

package dev.starfeed.staging.file.type;

/** One of two ways to write the same thing, between which a single value may not decide. */
public enum Convention {
  POINT,
  COMMA,
  DAY_FIRST,
  MONTH_FIRST;

  public Convention rival() {
    return switch (this) {
      case POINT -> COMMA;
      case COMMA -> POINT;
      case DAY_FIRST -> MONTH_FIRST;
      case MONTH_FIRST -> DAY_FIRST;
    };
  }

  public boolean ofNumbers() {
    return this == POINT || this == COMMA;
  }
}

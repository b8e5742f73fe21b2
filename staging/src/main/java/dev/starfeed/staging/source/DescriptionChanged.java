package dev.starfeed.staging.source;

/**
 * A source that learns its tables from their changes has learnt more, such as a new column. The
 * work under way is to be taken back and begun again, with the same source.
 */
public final class DescriptionChanged extends RuntimeException {
  private static final long serialVersionUID = 1L;
}

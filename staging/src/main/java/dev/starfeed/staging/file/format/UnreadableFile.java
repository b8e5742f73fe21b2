package dev.starfeed.staging.file.format;

/** A file of which no row can be trusted. The message follows its name, and quotes no contents. */
public final class UnreadableFile extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String remedy;

  public UnreadableFile(String what, String remedy) {
    super(what);
    this.remedy = remedy;
  }

  public String remedy() {
    return remedy;
  }
}

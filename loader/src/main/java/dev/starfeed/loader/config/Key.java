package dev.starfeed.loader.config;

/** A key of the pipeline file, as the reader, the JSON Schema and the manual know it. */
record Key(String name, Shape shape, boolean required, String description) {
  static Key optional(String name, Shape shape, String description) {
    return new Key(name, shape, false, description);
  }

  static Key required(String name, Shape shape, String description) {
    return new Key(name, shape, true, description);
  }
}

package dev.starfeed.spark.zone;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The part of the landing zone that belongs to one pipeline. Paths are relative and have {@code /}
 * between their parts. Any thread may use it. It fails with a {@code ProblemException}.
 */
public interface Zone extends AutoCloseable {
  /** What Spark calls a file or a folder. */
  String uri(String path);

  /** Moves a local file in. Nobody sees a part of it. */
  void put(String path, Path file);

  /** Makes or replaces a small file. Nobody sees a part of it. */
  void write(String path, String text);

  /** Makes a small file, unless it is there. Of several that try at once, just one is told true. */
  boolean create(String path, String text);

  Optional<String> read(String path);

  /** The paths of the files below a folder, however deep, in order. */
  List<String> list(String folder);

  /** Removes a file, or a folder with all in it, if it is there. */
  void remove(String path);

  @Override
  void close();
}

package dev.starfeed.loader.engine;

import java.util.ArrayDeque;
import java.util.Deque;

/** Closes things last first, all of them even if one fails. */
final class Closing implements AutoCloseable {
  private final Deque<Runnable> closers = new ArrayDeque<>();

  void add(Runnable closer) {
    closers.push(closer);
  }

  @Override
  public void close() {
    Runnable closer = closers.poll();
    if (closer != null) {
      try {
        closer.run();
      } finally {
        close();
      }
    }
  }
}

package dev.starfeed.it.simulation;

import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Picks the moment of a fault by counting the loader's packets, so that a fault can fall between
 * any two of its statements however fast the machine is.
 */
public final class Tripwire implements BiConsumer<Proxy.Link, String> {
  private String start = "";
  private String counted = "";
  private int left;
  private int seen;
  private Consumer<Proxy.Link> action = link -> {};
  private CompletableFuture<Void> tripped = new CompletableFuture<>();

  /**
   * Trips at the nth packet that holds {@code counted}, from the first that holds {@code start}.
   * The action runs before the server gets that packet.
   */
  synchronized CompletableFuture<Void> arm(
      String start, String counted, int nth, Consumer<Proxy.Link> action) {
    this.start = start;
    this.counted = counted;
    this.action = action;
    left = nth;
    seen = 0;
    tripped = new CompletableFuture<>();
    return tripped;
  }

  synchronized void disarm() {
    left = 0;
  }

  /** How many packets have passed since it was last armed. */
  synchronized int seen() {
    return seen;
  }

  @Override
  public void accept(Proxy.Link link, String packet) {
    Consumer<Proxy.Link> due;
    synchronized (this) {
      seen++;
      if (packet.contains(start)) {
        start = "";
      }
      if (!start.isEmpty() || !packet.contains(counted) || --left != 0) {
        return;
      }
      due = action;
      tripped.complete(null);
    }
    due.accept(link);
  }
}

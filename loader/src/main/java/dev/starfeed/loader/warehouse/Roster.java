package dev.starfeed.loader.warehouse;

import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Where each daemon signs once a second. */
public interface Roster {
  /** The last signature of the daemon that is the writer. It differs from each earlier one. */
  record Signature(int writer, String seenAt) {}

  void sign(UUID id, String report);

  /** The reports of those that have signed lately, and are not known to have gone. */
  List<String> reports();

  /** Whether this process is still the writer, whatever it believes. */
  boolean isWriter();

  /**
   * Empty unless there is a writer that a standby would have to evict if it fell silent: not a
   * command such as {@code run --once}, nor one whose turn runs out by itself.
   */
  default Optional<Signature> writersSignature() {
    return Optional.empty();
  }

  /** Ends a writer's turn, and takes back what it has not committed. */
  default void evict(Signature writer) {}
}

package dev.starfeed.loader.replica;

import dev.starfeed.loader.print.Json;
import dev.starfeed.loader.warehouse.Board;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;

/** The daemons of a pipeline, as they have signed. */
public record Replicas(Board board) {
  public void sign(UUID id, Replica replica) {
    board.roster().sign(id, Json.write(replica));
  }

  /** Those that are still there and have signed lately, oldest first. */
  public List<Replica> alive() {
    if (!board.exists()) {
      return List.of();
    }
    return board.roster().reports().stream()
        .map(report -> Json.read(report, Replica.class))
        .sorted(Comparator.comparing(Replica::startedAt))
        .toList();
  }
}

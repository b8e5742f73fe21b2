package dev.starfeed.it.simulation;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Table;
import com.google.common.collect.TreeBasedTable;
import dev.starfeed.it.rig.LocalServer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** Two servers, a seed and a tally, which last from one {@link Round} to the next. */
final class Simulation {
  final LocalServer source;
  final LocalServer warehouse;
  final Disk disk;
  final Random random;

  private final Deque<Fault> deck = new ArrayDeque<>();
  private final Map<Job, Integer> packets = new EnumMap<>(Job.class);
  private final Table<Fault, Job, Integer> injected = TreeBasedTable.create();
  private final Map<Fault, Integer> felt = new EnumMap<>(Fault.class);
  private int transactions;
  private int sightings;

  Simulation(LocalServer source, LocalServer warehouse, Disk disk, long seed) {
    this.source = source;
    this.warehouse = warehouse;
    this.disk = disk;
    random = new Random(seed);
  }

  /** Dealt from a deck, so that even a short run meets every kind. It stays until used. */
  Fault nextFault() {
    if (deck.isEmpty()) {
      List<Fault> faults = new ArrayList<>(List.of(Fault.values()));
      Collections.shuffle(faults, random);
      deck.addAll(faults);
    }
    return deck.element();
  }

  /**
   * The packet at which to strike. Now and then it is past the job's end, which measures the job
   * anew.
   */
  int somePacketOf(Job job) {
    return 1 + random.nextInt(packets.getOrDefault(job, job == Job.BATCHES ? 100 : 400));
  }

  void noteLength(Job job, int count) {
    packets.put(job, count + count / 10);
  }

  /** A fault is not felt if it falls on an idle connection, say, or after the last write. */
  void noteFault(Job job, boolean wasFelt) {
    Fault fault = deck.remove();
    injected.row(fault).merge(job, 1, Integer::sum);
    felt.merge(fault, wasFelt ? 1 : 0, Integer::sum);
  }

  void noteAudit(Auditor auditor) {
    transactions += auditor.tick();
    sightings += auditor.sightings();
  }

  int faults() {
    return injected.values().stream().mapToInt(Integer::intValue).sum();
  }

  Set<Fault> kinds() {
    return injected.rowKeySet();
  }

  @Override
  public String toString() {
    return "%d faults, %d source transactions, %d readings of the whole star%n"
            .formatted(faults(), transactions, sightings)
        + kinds().stream()
            .map(it -> "  %-16s %s, %d felt".formatted(it, injected.row(it), felt.get(it)))
            .collect(joining("\n"));
  }
}

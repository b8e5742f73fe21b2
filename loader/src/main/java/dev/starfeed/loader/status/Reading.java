package dev.starfeed.loader.status;

import dev.starfeed.ddl.model.Star;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.problem.ProblemException;
import dev.starfeed.loader.job.Job;
import dev.starfeed.loader.job.Jobs;
import dev.starfeed.loader.replica.Replica;
import dev.starfeed.loader.replica.Replicas;
import dev.starfeed.loader.warehouse.Checkpoint;
import dev.starfeed.loader.warehouse.State;
import dev.starfeed.staging.source.Source;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the warehouse had to say of a pipeline at one moment. */
public record Reading(
    @Nullable Star star,
    Map<String, Checkpoint> checkpoints,
    @Nullable Instant loadedAt,
    Map<String, Status.Count> counts,
    Map<String, Long> rejects,
    List<Replica> replicas,
    List<Job> jobs) {

  public static final Reading NONE =
      new Reading(null, Map.of(), null, Map.of(), Map.of(), List.of(), List.of());

  private static final int RECENT_JOBS = 10;

  public static Reading take(State state) {
    if (!state.exists()) {
      return NONE;
    }
    Optional<Star> star = state.star();
    Map<String, Status.Count> counts = new HashMap<>();
    for (Target target : star.map(Star::targets).orElse(List.of())) {
      new Counter(state).count(target).ifPresent(count -> counts.put(target.name(), count));
    }
    return new Reading(
        star.orElse(null),
        state.checkpoints(),
        state.loadedAt().orElse(null),
        counts,
        state.rejects().counts(),
        new Replicas(state).alive(),
        new Jobs(state).recent(RECENT_JOBS));
  }

  /** How much log each source keeps for the pipeline. One that is out of reach is left out. */
  public Map<String, Long> retainedBytes(
      Map<String, Source> sources, Consumer<ProblemException> unreachable) {
    Map<String, Long> retained = new HashMap<>();
    sources.forEach(
        (name, source) -> {
          Checkpoint checkpoint = checkpoints.get(name);
          if (checkpoint != null && checkpoint.subscribed()) {
            try {
              source
                  .retainedBytes(checkpoint.subscription())
                  .ifPresent(bytes -> retained.put(name, bytes));
            } catch (ProblemException e) {
              unreachable.accept(e);
            }
          }
        });
    return retained;
  }
}

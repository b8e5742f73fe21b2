package dev.starfeed.loader.load;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.starfeed.ddl.model.Mirror;
import dev.starfeed.ddl.model.Star;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.plan.Plan;
import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.source.Capture;
import dev.starfeed.ddl.source.SourceTable;
import dev.starfeed.ddl.source.TableName;
import dev.starfeed.loader.compile.Compiler;
import dev.starfeed.loader.migrate.Bridge;
import dev.starfeed.loader.warehouse.Catalog;
import dev.starfeed.loader.warehouse.Checkpoint;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** How the warehouse stands to the pipeline file and the sources. Making one changes nothing. */
public final class Survey {
  private final Workbench bench;
  private final Plan plan;
  private final @Nullable Star stored;
  private final @Nullable Star bridged;
  private final Map<String, Checkpoint> checkpoints;
  private final Map<String, Problem> lost = new LinkedHashMap<>();
  private final Set<String> unfollowable = new HashSet<>();
  private final Set<String> stale = new TreeSet<>();

  public Survey(Workbench bench) {
    this.bench = bench;
    stored = bench.state().star().orElse(null);
    plan = new Plan(Compiler.compile(bench.file(), bench.sources(), bench.session()));
    checkpoints = stored == null ? Map.of() : bench.state().checkpoints();
    checkpoints.values().stream()
        .filter(
            checkpoint ->
                checkpoint.subscribed() && bench.sources().containsKey(checkpoint.source()))
        .forEach(this::checkSubscription);
    if (stored == null) {
      bridged = null;
      plan.star().mirrors().forEach(mirror -> stale.add(mirror.name()));
      return;
    }
    Bridge bridge = new Bridge(stored, plan.star(), today(stored));
    bridged = bridge.star();
    stale.addAll(bench.state().staleMirrors());
    for (String source : followed()) {
      bench
          .source(source)
          .stale(checkpoint(source).subscription(), bridged.capturesOf(source))
          .forEach(table -> stale.add(Mirror.nameOf(table)));
    }
    bridged.mirrors().stream()
        .filter(mirror -> !bridge.canFollow(mirror))
        .forEach(mirror -> unfollowable.add(mirror.name()));
    for (Mirror wanted : plan.star().mirrors()) {
      if (!followed().contains(wanted.capture().name().source())
          || bridged
              .mirror(wanted.name())
              .map(fitted -> bridge.needsCopy(fitted, wanted))
              .orElse(true)) {
        stale.add(wanted.name());
      }
    }
    stale.removeIf(mirror -> plan.star().mirror(mirror).isEmpty());
  }

  private void checkSubscription(Checkpoint checkpoint) {
    String source = checkpoint.source();
    Optional<Problem> problem =
        checkpoint.subscription().equals(bench.state().subscription(source))
            ? bench.source(source).lost(checkpoint.subscription(), checkpoint.position())
            : Optional.of(
                Problem.stopped(
                    "This warehouse was restored or copied from another database, and the slot "
                        + checkpoint.subscription()
                        + " belongs to the original",
                    "source " + source,
                    "Run starfeed reload, which gives it a slot of its own and keeps the history."
                        + " If the original is retired, drop its slot and its publication at the"
                        + " source"));
    problem.ifPresent(found -> lost.put(source, found));
  }

  private Map<TableName, SourceTable> today(Star known) {
    Map<TableName, SourceTable> today = new HashMap<>();
    plan.star()
        .mirrors()
        .forEach(mirror -> today.put(mirror.capture().name(), mirror.capture().table()));
    for (String source : followed()) {
      List<TableName> others =
          known.capturesOf(source).stream()
              .map(Capture::name)
              .filter(name -> !today.containsKey(name))
              .toList();
      if (!others.isEmpty()) {
        bench.source(source).describe(others).forEach(table -> today.put(table.name(), table));
      }
    }
    return today;
  }

  /** Of the star that the file asks for. */
  public Plan plan() {
    return plan;
  }

  public @Nullable Star stored() {
    return stored;
  }

  /** The star under which pending changes drain. */
  public @Nullable Star bridged() {
    return bridged;
  }

  public Map<String, Checkpoint> checkpoints() {
    return checkpoints;
  }

  public Checkpoint checkpoint(String source) {
    return requireNonNull(checkpoints.get(source));
  }

  /** The sources whose changes since their checkpoints can all be had. */
  public List<String> followed() {
    return checkpoints.values().stream()
        .filter(
            checkpoint ->
                checkpoint.subscribed()
                    && bench.sources().containsKey(checkpoint.source())
                    && !lost.containsKey(checkpoint.source()))
        .map(Checkpoint::source)
        .toList();
  }

  /** What stands in the way of capturing the file's tables. */
  public List<Problem> obstacles() {
    return bench.file().fullMode()
        ? List.of()
        : plan.star().sources().stream()
            .flatMap(source -> bench.source(source).check(plan.star().capturesOf(source)).stream())
            .toList();
  }

  /** The subscriptions that are needed and lost. Only a whole reload gets past them. */
  public List<Problem> losses() {
    return bench.file().fullMode()
        ? List.of()
        : List.copyOf(Maps.filterKeys(lost, plan.star().sources()::contains).values());
  }

  /** The mirrors that need a new copy. */
  public Set<String> stale() {
    return stale;
  }

  /** The captures whose pending changes can be applied. */
  List<Capture> drainable(String source) {
    return requireNonNull(bridged).mirrorsOf(source).stream()
        .filter(mirror -> !unfollowable.contains(mirror.name()))
        .map(Mirror::capture)
        .toList();
  }

  /** Whether changes can be loaded with no more ado. */
  public boolean upToDate() {
    return plan.star().equals(stored)
        && stale.isEmpty()
        && new Catalog(bench.session())
            .marks(plan.star().schema())
            .keySet()
            .containsAll(plan.star().targets().stream().map(Target::name).toList());
  }
}

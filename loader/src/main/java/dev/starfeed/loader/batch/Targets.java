package dev.starfeed.loader.batch;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.plan.MirrorInput;
import dev.starfeed.ddl.plan.Plan;
import dev.starfeed.ddl.plan.TargetInput;
import dev.starfeed.ddl.plan.Upkeep;
import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.ddl.statement.Calendar;
import dev.starfeed.ddl.statement.Frontier;
import dev.starfeed.ddl.statement.History;
import dev.starfeed.ddl.statement.Merge;
import dev.starfeed.ddl.statement.TargetTable;
import dev.starfeed.loader.warehouse.Session;
import dev.starfeed.loader.warehouse.Workspace;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Brings the targets up to date with their inputs, inside the caller's transaction. */
public final class Targets {
  private static final int MAX_ROUNDS = 10;

  private final Workspace workspace;
  private final Session session;
  private final Plan plan;
  private final Held held;

  public Targets(Workspace workspace, Plan plan) {
    this.workspace = workspace;
    this.session = workspace.session();
    this.plan = plan;
    this.held = new Held(session, plan.layout());
  }

  /**
   * Follows a batch's changes through the star.
   *
   * @param severalTransactions whether the mirrors went through more than one state
   * @param due targets to compute whole, since time has passed
   * @param time what dates versions that no one transaction opened
   */
  void follow(
      Mirrors mirrors, boolean severalTransactions, Set<String> due, Gaps gaps, Instant time) {
    if (!plan.targetInputs().isEmpty()) {
      plan.targetInputs().forEach(input -> workspace.open(input.delta()));
      session.defer(Sql.of("SET LOCAL ${setting} = on", new Sql(TargetInput.NOTING_SETTING)));
    }
    Set<String> changed = new HashSet<>(mirrors.changed());
    Set<String> whole = new HashSet<>(due);
    propagate(
        Sets.union(readersOf(mirrors.changed()), due),
        time,
        upkeep -> {
          String name = upkeep.target().name();
          Map<String, Long> written;
          MirrorInput copied = plan.copiedInto(upkeep.target()).orElse(null);
          if (gaps.waits(upkeep.target())) {
            written = Map.of();
          } else if (copied != null) {
            written = Maps.filterValues(Map.of(name, mirrors.writeCopy(copied)), rows -> rows > 0);
          } else if (whole.remove(name) || !upkeep.reach().bounded() || held.wholly(name)) {
            written = recompute(upkeep, null, gaps.keepsRows(upkeep.target()));
          } else {
            boolean past = upkeep.perTransaction() && severalTransactions;
            written =
                update(
                    upkeep,
                    mirrors,
                    changed,
                    past ? mirrors.changed() : Set.of(),
                    gaps.keepsRows(upkeep.target()));
          }
          for (TargetInput input : plan.targetInputs()) {
            if (workspace.added(input.delta(), 2 * written.getOrDefault(input.tableName(), 0L))
                > 0) {
              changed.add(Target.inputName(input.tableName()));
            }
          }
          return written.keySet();
        });
  }

  private Map<String, Long> update(
      Upkeep upkeep, Mirrors mirrors, Set<String> changed, Set<String> past, boolean keepRows) {
    Gathering gathering = new Gathering(workspace, held, plan, upkeep);
    Writing writing = new Writing(workspace, plan, upkeep);
    Frontier frontier = frontier(upkeep, mirrors).filter(gathering::beyond).orElse(null);
    Map<String, Long> appended =
        frontier == null ? Map.of() : writing.append(gathering::rejectDoubled);
    Gathering.Result incoming = gathering.touched(changed, frontier, past);
    if (incoming.equals(Gathering.Result.NOTHING)) {
      return appended;
    } else if (keepRows) {
      gathering.dropAbsent();
    }
    return writing.write(incoming, null);
  }

  /** Beyond it the target has neither rows nor rejects, and its leading input only new rows. */
  private Optional<Frontier> frontier(Upkeep upkeep, Mirrors mirrors) {
    Target target = upkeep.target();
    return mirrors.outgrown().entrySet().stream()
        .filter(
            mirror ->
                !held.any(target.name())
                    && upkeep.isLedBy(mirror.getKey(), mirror.getValue().column()))
        .findFirst()
        .map(
            mirror ->
                mirrors.advance(
                    new Frontier(target.column(target.key().get(0)), mirror.getValue().highest()),
                    plan.layout().target(target.name())));
  }

  /**
   * Computes targets whole, and then those that read what this changes.
   *
   * @param starting is told of each target before it is computed
   */
  public void rebuild(Map<String, Rebuild> rebuilds, Instant time, Consumer<Target> starting) {
    Map<String, Rebuild> left = new HashMap<>(rebuilds);
    Set<String> dirty = new HashSet<>(rebuilds.keySet());
    for (Target target : plan.star().targets()) {
      if (rebuilds.containsKey(target.name())) {
        dirty.addAll(readersOf(Set.of(Target.inputName(target.name()))));
        if (target.dimension()) {
          session.run(new TargetTable(plan.layout(), target).addUnknownMember());
        }
        if (target.calendar()) {
          Calendar calendar = new Calendar(plan.layout(), target);
          session.run(List.of(calendar.mend(), calendar.fillGaps()));
        }
      }
    }
    propagate(
        dirty,
        time,
        upkeep -> {
          starting.accept(upkeep.target());
          Set<String> written =
              recompute(upkeep, left.remove(upkeep.target().name()), false).keySet();
          workspace.empty(upkeep.incoming());
          return written;
        });
    workspace.emptyAll();
  }

  /**
   * Leaves the whole query's rows in the target's incoming table, and lists its rejects.
   *
   * @return false if all of the target is held back
   */
  public boolean evaluate(Upkeep upkeep) {
    Gathering gathering = new Gathering(workspace, held, plan, upkeep);
    gathering.all(true);
    gathering.rejectDoubled();
    return !held.wholly(upkeep.target().name());
  }

  /** Writes the query's values over a dimension's current versions, where they differ. */
  public void restoreCurrent(Upkeep upkeep) {
    History history = new History(plan, upkeep);
    Gathering.Result incoming = new Gathering(workspace, held, plan, upkeep).all(false);
    session.run(incoming.keys().stream().map(history::restoreCurrent).toList());
  }

  private Map<String, Long> recompute(Upkeep upkeep, @Nullable Rebuild rebuild, boolean keepRows) {
    boolean empty = !session.finds(new Merge(plan, upkeep).findRows());
    Gathering gathering = new Gathering(workspace, held, plan, upkeep);
    Gathering.Result incoming = gathering.all(empty);
    if (keepRows) {
      gathering.dropAbsent();
    }
    Writing writing = new Writing(workspace, plan, upkeep);
    Map<String, Long> written =
        empty ? writing.fillEmpty(gathering::rejectDoubled) : writing.write(incoming, rebuild);
    if (rebuild != null) {
      workspace.renewStatisticsIfWritten(plan.layout().target(upkeep.target().name()));
    }
    return written;
  }

  /**
   * Updates targets in their order. One may come round again, since a later one can add members to
   * a dimension that it reads.
   */
  private void propagate(Set<String> first, Instant time, Function<Upkeep, Set<String>> update) {
    workspace.open(Layout.COMMITS);
    session.defer(
        Sql.of(
            "INSERT INTO ${commits} VALUES (0, timestamptz ${time})",
            Layout.COMMITS.name(),
            Sql.literal(time.toString())));
    workspace.added(Layout.COMMITS, 1);
    Set<String> dirty = new HashSet<>(first);
    dirty.removeIf(name -> plan.target(name).calendar());
    for (int round = 0; !dirty.isEmpty(); round++) {
      if (round == MAX_ROUNDS) {
        throw Problem.setup(
                "These targets keep adding members to dimensions that they read: "
                    + new TreeSet<>(dirty),
                "references",
                "Leave inferred members out of their selects, with WHERE NOT is_inferred")
            .exception();
      }
      for (Upkeep upkeep : plan.upkeeps()) {
        if (dirty.remove(upkeep.target().name())) {
          dirty.addAll(
              readersOf(update.apply(upkeep).stream().map(Target::inputName).collect(toSet())));
        }
      }
    }
  }

  private Set<String> readersOf(Set<String> inputs) {
    return inputs.stream()
        .flatMap(input -> plan.star().readersOf(input).stream())
        .map(Target::name)
        .collect(toSet());
  }
}

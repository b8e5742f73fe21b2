package dev.starfeed.ddl.statement;

import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.ImmutableList;
import dev.starfeed.ddl.model.Read;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.plan.MirrorInput;
import dev.starfeed.ddl.plan.Plan;
import dev.starfeed.ddl.plan.Upkeep;
import dev.starfeed.ddl.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * A target's statements for people to read: those of a batch of several transactions that changes
 * all of its inputs, and has no NULL in a key and no reject.
 */
public record Script(Plan plan, Upkeep upkeep) {
  public List<Sql> statements() {
    Target target = upkeep.target();
    MirrorInput copied = plan.copiedInto(target).orElse(null);
    if (copied != null) {
      Dedupe dedupe = new Dedupe(copied);
      return ImmutableList.<Sql>builder()
          .add(new Staging(copied).copy())
          .addAll(copied.copy() == null ? dedupe.intoMirror(null) : List.of())
          .addAll(dedupe.intoCopy(null))
          .build();
    }
    Set<String> inputs =
        target.reads().stream().map(Read::input).collect(toCollection(TreeSet::new));
    List<Sql> statements = new ArrayList<>();
    for (String input : inputs) {
      if (plan.input(input) instanceof MirrorInput mirror) {
        Dedupe dedupe = new Dedupe(mirror);
        if (plan.dialect().procedural()) {
          statements.add(new Staging(mirror).copy());
        }
        statements.addAll(dedupe.intoDelta(null));
        statements.addAll(List.of(dedupe.mergeMirror(), dedupe.extendMirror()));
      }
    }
    Evaluation evaluation = new Evaluation(plan, upkeep);
    NullPattern scope = NullPattern.noNulls(upkeep.scope());
    boolean bounded = upkeep.reach().bounded();
    new TouchedKeys(plan, upkeep).from(inputs, null, false).ifPresent(statements::add);
    if (!bounded && Differences.suit(target)) {
      statements.addAll(new Differences(plan, upkeep).statements());
    } else {
      statements.add(
          bounded
              ? evaluation.touched(scope, upkeep.perTransaction() ? inputs : Set.of())
              : evaluation.all());
      if (!target.key().isEmpty()) {
        statements.add(
            bounded ? evaluation.absentFromTouched(List.of(scope)) : evaluation.absentFromAll());
      }
    }
    statements.addAll(writes(scope));
    return List.copyOf(statements);
  }

  private List<Sql> writes(NullPattern scope) {
    Target target = upkeep.target();
    NullPattern key = NullPattern.noNulls(target.key());
    References references = new References(plan, target);
    Merge merge = new Merge(plan, upkeep);
    List<Sql> statements = new ArrayList<>();
    if (target.key().isEmpty()) {
      statements.addAll(
          List.of(
              upkeep.reach().bounded() ? merge.deleteTouched(scope) : merge.deleteAll(),
              merge.insert()));
    } else if (target.versioned()) {
      History history = new History(plan, upkeep);
      statements.addAll(
          List.of(
              history.open(key),
              history.fillInferred(),
              history.closeCurrent(),
              history.insertOpened()));
      plan.referrersOf(target.name())
          .forEach(referrer -> statements.add(history.repoint(referrer, "now")));
      history.overwriteTypeOne(key).ifPresent(statements::add);
    } else {
      statements.add(merge.merge(key));
    }
    statements.addAll(
        target.dimension() ? statements.size() : 0,
        target.references().stream()
            .map(reference -> references.addMembers(reference, upkeep))
            .toList());
    if (target.dimension() && !target.references().isEmpty()) {
      statements.add(references.rekeyTouched(upkeep, key));
    }
    return List.copyOf(statements);
  }
}

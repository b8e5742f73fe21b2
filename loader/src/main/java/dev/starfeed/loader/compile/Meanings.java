package dev.starfeed.loader.compile;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.starfeed.ddl.model.Bindings;
import dev.starfeed.ddl.model.Star;
import dev.starfeed.ddl.model.TargetSpec;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.loader.warehouse.Describer.Description;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the names in a file's selects mean, gathered for the next compilation and for the plan. */
final class Meanings {
  private static final Logger LOG = LoggerFactory.getLogger(Meanings.class);

  private final EarlierMeanings earlier;
  private final PruningDescriber describer;
  private final SourceExtensions extensions;
  private final Map<String, ColumnResolver.Resolved> resolved = new HashMap<>();

  Meanings(@Nullable Star stored, PruningDescriber describer, SourceExtensions extensions) {
    this.extensions = extensions;
    this.earlier = new EarlierMeanings(stored);
    this.describer = describer;
  }

  EarlierMeanings earlier() {
    return earlier;
  }

  /** Describes a target's select, whose tables have become the names of inputs. */
  Description describe(TargetSpec spec, Sql select, Set<String> inputs) {
    ColumnResolver.Resolved found = resolve(spec, select, inputs);
    resolved.put(spec.name(), found);
    if (found.notes().contains(ColumnResolver.OUTDATED)) {
      LOG.warn("{}: {}", spec.where(), ColumnResolver.OUTDATED);
    }
    return found.description();
  }

  /** The same over inputs that are offered in other types for a trial. Nothing is noted. */
  Description describeAgain(TargetSpec spec, Sql select, Set<String> inputs) {
    return resolve(spec, select, inputs).description();
  }

  private ColumnResolver.Resolved resolve(TargetSpec spec, Sql select, Set<String> inputs) {
    return new ColumnResolver(
            describer, extensions, select, inputs, spec.where(), earlier.of(spec.name()))
        .resolve();
  }

  /**
   * @param tablesInWarehouse a target that has left the file can be resumed while it is among these
   */
  Map<String, Bindings> bindings(TableResolver tables, Supplier<Set<String>> tablesInWarehouse) {
    Map<String, Bindings> bindings = new TreeMap<>(earlier.all());
    if (!resolved.keySet().containsAll(bindings.keySet())) {
      bindings.keySet().retainAll(tablesInWarehouse.get());
    }
    resolved.forEach(
        (target, found) ->
            bindings.put(
                target, new Bindings(tables.meanings(target), found.columns(), found.words())));
    return bindings;
  }

  ListMultimap<String, String> notes(TableResolver tables) {
    ListMultimap<String, String> notes = ArrayListMultimap.create();
    resolved.forEach(
        (target, found) -> {
          notes.putAll(target, tables.notes(target));
          notes.putAll(target, found.notes());
        });
    return notes;
  }
}

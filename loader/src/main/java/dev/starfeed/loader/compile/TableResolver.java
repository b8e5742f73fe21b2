package dev.starfeed.loader.compile;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import dev.starfeed.ddl.model.Mirror;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.model.TargetSpec;
import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.problem.Spelling;
import dev.starfeed.ddl.query.TableNames;
import dev.starfeed.ddl.source.TableName;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.staging.source.Source;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Says which source table or target a name in a {@code select} means. */
final class TableResolver {
  private final List<Source.Listed> relations;
  private final Set<String> targets;
  private final Map<String, TableName> tablesFound = new LinkedHashMap<>();
  private final Map<TableName, String> readWithOnly = new LinkedHashMap<>();

  TableResolver(List<Source.Listed> relations, Set<String> targets) {
    this.relations = relations;
    this.targets = targets;
  }

  /** The source tables resolved so far, by the names of their mirrors. */
  Map<String, TableName> tablesFound() {
    return tablesFound;
  }

  /** The tables named with {@code ONLY}, and where. */
  Map<TableName, String> readWithOnly() {
    return readWithOnly;
  }

  String inputOf(TableNames.Named named, TargetSpec reader) {
    List<Source.Listed> found = candidates(named.parts());
    String last = Iterables.getLast(named.parts());
    if (found.isEmpty()
        && named.parts().size() == 1
        && targets.contains(last)
        && !last.equals(reader.name())) {
      return Target.inputName(last);
    } else if (found.isEmpty()) {
      List<String> known =
          Stream.concat(
                  relations.stream()
                      .filter(relation -> relation.unreadableKind() == null)
                      .map(TableResolver::spelling),
                  targets.stream().filter(target -> !target.equals(reader.name())))
              .toList();
      Optional<String> elsewhere =
          relations.stream()
              .filter(relation -> relation.name().name().equalsIgnoreCase(last))
              .map(TableResolver::spelling)
              .findFirst();
      throw Problem.setup(
              "There is no table " + named + " in the sources, and no other target by that name",
              reader.where(),
              elsewhere
                  .map(name -> "Did you mean " + name + "?")
                  .orElseGet(() -> Spelling.suggest(named.toString(), known)))
          .exception();
    } else if (found.size() > 1) {
      throw Problem.setup(
              "Several sources have a table " + named,
              reader.where(),
              found.stream()
                  .map(relation -> relation.name().source() + "." + spelling(relation))
                  .collect(joining(" or ", "Write ", "")))
          .exception();
    }
    Source.Listed relation = found.get(0);
    if (relation.unreadableKind() != null) {
      throw Problem.setup(
              relation.name()
                  + " is a "
                  + relation.unreadableKind()
                  + ", and only a table's changes can be captured",
              reader.where(),
              "Read the tables behind it instead; a view's definition can stand in the select as a"
                  + " WITH query")
          .exception();
    }
    if (named.only()) {
      readWithOnly.put(relation.name(), reader.where());
    }
    tablesFound.put(Mirror.nameOf(relation.name()), relation.name());
    return Mirror.nameOf(relation.name());
  }

  private List<Source.Listed> candidates(List<String> parts) {
    String first = parts.get(0);
    List<Source.Listed> named =
        relations.stream()
            .filter(relation -> relation.name().name().equals(Iterables.getLast(parts)))
            .toList();
    Predicate<Source.Listed> inSource = relation -> relation.name().source().equals(first);
    if (parts.size() == 1) {
      return named.stream().filter(Source.Listed::visible).toList();
    } else if (parts.size() == 2) {
      List<Source.Listed> bySchema =
          named.stream().filter(relation -> relation.name().schema().equals(first)).toList();
      return bySchema.isEmpty()
          ? named.stream().filter(inSource.and(Source.Listed::visible)).toList()
          : bySchema;
    }
    return named.stream()
        .filter(
            inSource.and(
                relation -> parts.size() == 3 && relation.name().schema().equals(parts.get(1))))
        .toList();
  }

  private static String spelling(Source.Listed relation) {
    UnaryOperator<String> quoted =
        name -> name.matches("[a-z_][a-z0-9_]*") ? name : Sql.name(name).text();
    return (relation.visible() ? "" : quoted.apply(relation.name().schema()) + ".")
        + quoted.apply(relation.name().name());
  }
}

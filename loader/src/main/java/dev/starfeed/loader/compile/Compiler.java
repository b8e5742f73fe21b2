package dev.starfeed.loader.compile;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.model.Engine;
import dev.starfeed.ddl.model.Mirror;
import dev.starfeed.ddl.model.MysqlCollation;
import dev.starfeed.ddl.model.Read;
import dev.starfeed.ddl.model.Reference;
import dev.starfeed.ddl.model.Star;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.model.TargetSpec;
import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.plan.Upkeep;
import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.problem.ProblemException;
import dev.starfeed.ddl.query.Select;
import dev.starfeed.ddl.query.TableNames;
import dev.starfeed.ddl.source.Capture;
import dev.starfeed.ddl.source.ReferentialAction;
import dev.starfeed.ddl.source.RowOrder;
import dev.starfeed.ddl.source.SourceColumn;
import dev.starfeed.ddl.source.SourceTable;
import dev.starfeed.ddl.source.TableName;
import dev.starfeed.ddl.source.Versions;
import dev.starfeed.ddl.sql.Lexer;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.ddl.sql.UnreadableSql;
import dev.starfeed.ddl.statement.Calendar;
import dev.starfeed.loader.config.PipelineFile;
import dev.starfeed.loader.warehouse.Describer.Description;
import dev.starfeed.loader.warehouse.Session;
import dev.starfeed.loader.warehouse.Types;
import dev.starfeed.staging.source.Source;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Works out the star that a pipeline file asks for. It changes nothing, anywhere. */
public final class Compiler {
  private record Draft(TargetSpec spec, Sql query, Set<String> inputs) {}

  private final PipelineFile file;
  private final Map<String, Source> sources;
  private final Session session;
  private final Layout layout;
  private final PruningDescriber describer;
  private final Meanings meanings;
  private final Types types;
  private final SourceExtensions extensions;
  private final List<Problem> problems = new ArrayList<>();
  private final Map<String, Draft> drafts = new LinkedHashMap<>();
  private final Map<String, SourceTable> tables = new TreeMap<>();
  private final Map<String, List<Column>> tableColumns = new HashMap<>();
  private final Map<String, Target> targets = new LinkedHashMap<>();

  private Compiler(
      PipelineFile file, Map<String, Source> sources, Session session, @Nullable Star stored) {
    this.file = file;
    this.sources = sources;
    this.session = session;
    this.layout = session.layout();
    // Child tables may share a key.
    this.describer =
        new PruningDescriber(
            session.describer(),
            input -> tables.containsKey(input) && !tables.get(input).inParts());
    this.types =
        session.types(file.targets().stream().map(TargetSpec::name).collect(toSet()), true);
    this.extensions =
        new SourceExtensions(
            sources.values().stream().flatMap(source -> source.extensions().stream()).toList(),
            describer,
            types);
    this.meanings = new Meanings(stored, describer, extensions);
  }

  /**
   * The star, or all of the file's problems at once.
   *
   * @param stored tells what the names in each select have meant so far
   */
  public static Compiled compile(
      PipelineFile file, Map<String, Source> sources, Session session, @Nullable Star stored) {
    return session.rehearse(() -> new Compiler(file, sources, session, stored).compile());
  }

  private Compiled compile() {
    Set<String> names = file.targets().stream().map(TargetSpec::name).collect(toSet());
    TableResolver resolver = new TableResolver(sources, layout.schema(), names, meanings.earlier());
    file.targets().forEach(spec -> collecting(() -> draft(spec, resolver)));
    offerTables(resolver);
    Set<String> read =
        drafts.values().stream().flatMap(draft -> draft.inputs().stream()).collect(toSet());
    for (Draft draft :
        new Ordering<>(
                drafts, this::readTargets, Compiler::referenced, found -> found.spec().where())
            .sorted()) {
      if (readTargets(draft).stream().allMatch(targets::containsKey)) {
        collecting(() -> describe(draft).ifPresent(target -> add(target, read)));
      }
    }
    for (Target target : targets.values()) {
      for (Reference reference : target.references()) {
        Optional.ofNullable(targets.get(reference.dimension()))
            .ifPresent(
                dimension -> rules(target.name()).check(target, reference, dimension, session));
      }
    }
    MysqlTexts texts = followMysqlCollations();
    List<Mirror> mirrors = mirrors();
    mirrors.stream()
        .flatMap(mirror -> mirror.capture().actions().stream())
        .flatMap(action -> action.collations().values().stream())
        .forEach(collation -> texts.install(MysqlCollation.named(collation)));
    ApproximateColumns approximate = new ApproximateColumns(describer, types, tables);
    for (Target target : targets.values()) {
      Draft draft = requireNonNull(drafts.get(target.name()));
      collecting(
          () ->
              approximate.check(
                  draft.spec(),
                  () ->
                      meanings.describeAgain(
                          draft.spec(), respelled(draft.query().text()), draft.inputs()),
                  target));
    }
    if (problems.isEmpty()) {
      problems.addAll(types.problems());
    }
    ProblemException.throwIfAny(problems);
    Star star =
        new Star(
            layout.engine(),
            layout.schema(),
            file.timezone().getId(),
            mirrors,
            List.copyOf(targets.values()),
            describer.extensionsUsed(),
            texts.rules(),
            meanings.bindings(resolver, () -> session.catalog().marks().keySet()));
    return new Compiled(star, meanings.notes(resolver));
  }

  private void collecting(Runnable step) {
    try {
      step.run();
    } catch (ProblemException e) {
      if (e.kind() != Problem.Kind.SETUP) {
        throw e;
      }
      problems.addAll(e.problems());
    }
  }

  private TargetRules rules(String target) {
    return new TargetRules(requireNonNull(drafts.get(target)).spec(), problems);
  }

  private void draft(TargetSpec spec, TableResolver resolver) {
    Set<String> inputs = new LinkedHashSet<>();
    String text = spec.from() != null ? "SELECT * FROM " + spec.from() : spec.select();
    try {
      Sql query =
          text == null
              ? Sql.EMPTY
              : TableNames.resolve(
                  describer.requoted(text),
                  named -> {
                    String input = resolver.inputOf(named, spec);
                    inputs.add(input);
                    return input;
                  });
      if (spec.from() != null && Lexer.read(query.text()).size() != 5) {
        throw new UnreadableSql(
            "'from' takes just a table's name, in double quotes if it has spaces");
      }
      drafts.put(spec.name(), new Draft(spec, query, inputs));
    } catch (UnreadableSql e) {
      throw Problem.setup(
              "The SQL cannot be read: " + e.getMessage(),
              spec.where(),
              "Correct it; it can be tried at the source")
          .exception();
    }
  }

  private List<String> readTargets(Draft draft) {
    return file.targets().stream()
        .map(TargetSpec::name)
        .filter(name -> draft.inputs().contains(Target.inputName(name)))
        .toList();
  }

  private static List<String> referenced(Draft draft) {
    return draft.spec().references().stream().map(TargetSpec.ReferenceSpec::dimension).toList();
  }

  private void offerTables(TableResolver resolver) {
    offerTables(resolver.tablesFound().values());
    for (SourceTable table : tables.values()) {
      String only = resolver.readWithOnly().get(table.name());
      if (only != null && table.inParts()) {
        problems.add(
            Problem.setup(
                "ONLY cannot be used on " + table.name() + ", which has partitions or child tables",
                only,
                "Read the whole table, with a filter"));
      }
    }
  }

  private void offerTables(Collection<TableName> names) {
    sources.forEach(
        (name, source) -> {
          List<TableName> wanted =
              names.stream().filter(table -> table.source().equals(name)).toList();
          (wanted.isEmpty() ? List.<SourceTable>of() : source.describe(wanted))
              .forEach(this::offer);
        });
    if (!names.stream().map(Mirror::nameOf).allMatch(tables::containsKey)) {
      throw Problem.outage(
              "A table was dropped or renamed while Starfeed was reading the catalog",
              "sources",
              "Run again")
          .exception();
    }
  }

  private void offer(SourceTable table) {
    String input = Mirror.nameOf(table.name());
    tables.put(input, table);
    List<Column> columns =
        RowOrder.without(table.columns()).stream()
            .filter(column -> !column.equals(Versions.COLUMN))
            .map(column -> types.column(table.name(), column))
            .toList();
    List<Column> offered = new ArrayList<>(describer.offer(input, columns, table.primaryKey()));
    offered.replaceAll(layout.dialect()::stored);
    if (table.columns().contains(Versions.COLUMN)) {
      offered.add(
          table.columns().indexOf(Versions.COLUMN), Column.of(Versions.COLUMN.name(), "text"));
    }
    if (RowOrder.in(table.columns())) {
      offered.add(RowsInOrder.PLACE);
    }
    tableColumns.put(input, offered);
  }

  private void add(Target target, Set<String> read) {
    targets.put(target.name(), target);
    if (read.contains(Target.inputName(target.name()))) {
      describer.offer(Target.inputName(target.name()), target.storedColumns(), List.of());
    }
  }

  private Optional<Target> describe(Draft draft) {
    TargetSpec spec = draft.spec();
    if (spec.kind() == TargetSpec.Kind.CALENDAR) {
      return Optional.of(Calendar.named(spec.name(), requireNonNull(spec.surrogate())));
    }
    Description description =
        meanings.describe(spec, respelled(draft.query().text()), draft.inputs());
    List<String> key =
        spec.key().isEmpty() && spec.from() != null
            ? keyOf(Iterables.getOnlyElement(draft.inputs()))
            : spec.key().stream().distinct().toList();
    TargetRules rules = rules(spec.name());
    int before = problems.size();
    if (!rules.namesExist(description.columns(), key)) {
      return Optional.empty();
    } else if (spec.keep() != null) {
      description = keeping(draft, description, key);
    }
    Target target = target(draft, description, key);
    // Other targets keep no versions, but the tables behind them do.
    while (target.keepDeleted()
        && target.reads().stream().anyMatch(read -> plainTarget(read).isPresent())) {
      Sql inlined =
          new Select(target)
              .over(
                  mention ->
                      plainTarget(mention.read())
                          .map(other -> new Sql("(" + other.query() + ")"))
                          .orElse(Sql.name(mention.read().input())));
      target = target(draft, describer.describe(inlined, spec.where()), key);
    }
    target = new Headroom(session, layout).given(target);
    rules.check(target, layout.dialect());
    return problems.size() == before ? Optional.of(target) : Optional.empty();
  }

  private MysqlTexts followMysqlCollations() {
    MysqlTexts texts = new MysqlTexts(describer, types, layout.schema());
    tables.forEach(
        (input, table) ->
            texts.note(
                input,
                requireNonNull(sources.get(table.name().source())).mysqlCollations(table.name())));
    for (Target plain : List.copyOf(targets.values())) {
      Draft draft = requireNonNull(drafts.get(plain.name()));
      String where = draft.spec().where();
      collecting(
          () ->
              texts
                  .collated(plain, where)
                  .map(query -> target(draft, describer.describe(query, where), plain.key()))
                  .ifPresent(
                      target ->
                          targets.put(plain.name(), target.with(plain.columns(), target.reads()))));
    }
    return texts;
  }

  /** SQL that was written for the source, with the warehouse's names for what it uses. */
  private Sql respelled(String sql) {
    return new Sql(Casts.retype(extensions.unqualified(sql), types.counterparts()));
  }

  private Optional<Target> targetNamed(String input) {
    return targets.values().stream()
        .filter(target -> Target.inputName(target.name()).equals(input))
        .findFirst();
  }

  /** The target behind an input, if all that is read of it is just what its query gives. */
  private Optional<Target> plainTarget(Read read) {
    return targetNamed(read.input())
        .filter(
            other ->
                !other.keepDeleted() && Column.names(other.columns()).containsAll(read.used()));
  }

  private List<String> keyOf(String input) {
    SourceTable table = tables.get(input);
    if (table == null) {
      Target other = targetNamed(input).orElseThrow();
      return other.versioned() ? List.of(other.surrogateKey()) : other.key();
    }
    return table.primaryKey().isEmpty() && !table.inParts() ? table.identity() : table.primaryKey();
  }

  private Description keeping(Draft draft, Description all, List<String> key) {
    TargetSpec spec = draft.spec();
    if (!spec.orderBy().isEmpty()) {
      return describer.describe(
          oneRowPerKey(new Sql(all.query()), all.columns(), spec, key, spec.orderBy()),
          spec.where());
    }
    return new RowsInOrder(describer, spec)
        .describe(
            all.query(),
            new Select(target(draft, all, key)),
            input -> tables.containsKey(input) && RowOrder.in(tables.get(input).columns()),
            placed -> oneRowPerKey(placed, all.columns(), spec, key, List.of(RowOrder.COLUMN)));
  }

  /** Ties go by the rows' text, so that the choice does not depend on the order of arrival. */
  private Sql oneRowPerKey(
      Sql query, List<Column> columns, TargetSpec spec, List<String> key, List<String> order) {
    Sql direction =
        new Sql(spec.keep() == TargetSpec.Keep.LAST ? "DESC NULLS FIRST" : "NULLS LAST");
    List<Sql> values = new ArrayList<>(Lists.transform(order, Sql::name));
    values.add(layout.dialect().text(Lists.transform(Column.names(columns), Sql::name)));
    return layout
        .dialect()
        .firstOfEach(
            Sql.names(key),
            Sql.names(Column.names(columns)),
            Sql.of("(${query}) AS candidates", query),
            Sql.list(values, value -> Sql.of("${value} ${direction}", value, direction)));
  }

  private Target target(Draft draft, Description description, List<String> key) {
    TargetSpec spec = draft.spec();
    List<String> origins =
        Origins.of(
            draft.query(),
            description.columns(),
            draft.inputs().stream().filter(tables::containsKey).map(tables::get).toList());
    Function<List<Read>, Target> reading =
        reads ->
            new Target(
                spec.name(),
                spec.kind(),
                description.query(),
                description.columns(),
                origins,
                key,
                Column.names(description.columns()).stream()
                    .filter(column -> spec.historyOfAll() || spec.history().contains(column))
                    .toList(),
                spec.surrogate(),
                spec.keepDeleted() || spec.surrogate() != null,
                spec.references().stream().map(reference -> reference(spec, reference)).toList(),
                reads,
                description.functions());
    Set<String> wholeRows =
        new Select(reading.apply(description.reads()))
            .mentions().stream()
                .filter(Select.Mention::wholeRow)
                .map(mention -> mention.read().input())
                .collect(toSet());
    return reading.apply(
        description.reads().stream()
            .map(
                read ->
                    wholeRows.contains(read.input())
                        ? new Read(
                            read.input(),
                            read.columns(),
                            Column.names(read.columns()),
                            read.primaryKey())
                        : read)
            .toList());
  }

  private Reference reference(TargetSpec owner, TargetSpec.ReferenceSpec reference) {
    boolean versioned =
        file.targets().stream()
            .anyMatch(
                other ->
                    other.name().equals(reference.dimension())
                        && (other.historyOfAll() || !other.history().isEmpty()));
    return new Reference(
        reference.column(),
        reference.dimension(),
        reference.by(),
        !versioned ? null : reference.at() != null ? reference.at() : owner.at());
  }

  private List<Mirror> mirrors() {
    Set<String> everyVersion = new HashSet<>();
    Map<String, Set<String>> used = new TreeMap<>();
    for (Target target : targets.values()) {
      boolean perTransaction =
          !target.calendar()
              && Upkeep.of(target, layout.dialect(), input -> !tables.containsKey(input))
                  .perTransaction();
      for (Read read : target.reads()) {
        if (tables.containsKey(read.input())) {
          used.computeIfAbsent(read.input(), input -> new HashSet<>()).addAll(read.used());
        }
        if (perTransaction) {
          everyVersion.add(read.input());
        }
      }
    }
    keepOnlyCopies(used);
    CascadeNeeds cascades = cascades(used);
    SetMultimap<TableName, String> needed = cascades.columns();
    offerTables(
        needed.keySet().stream()
            .filter(table -> !tables.containsKey(Mirror.nameOf(table)))
            .toList());
    needed.forEach(
        (table, column) ->
            used.computeIfAbsent(Mirror.nameOf(table), input -> new HashSet<>()).add(column));
    return used.entrySet().stream()
        .map(
            entry ->
                mirror(
                    entry.getKey(),
                    entry.getValue(),
                    everyVersion.contains(entry.getKey()),
                    cascades))
        .toList();
  }

  /**
   * A mirror may have the only copy of its rows. Though no select reads it any more, it stays as
   * long as its source lists the table.
   */
  private void keepOnlyCopies(Map<String, Set<String>> used) {
    Star stored = meanings.earlier().stored();
    for (Mirror mirror : stored == null || file.fullMode() ? List.<Mirror>of() : stored.mirrors()) {
      Capture capture = mirror.capture();
      Source source = sources.get(capture.name().source());
      if (capture.table().fleeting() && source != null && !used.containsKey(mirror.name())) {
        for (SourceTable table : source.describe(List.of(capture.name()))) {
          if (table.fleeting()) {
            offer(table);
            used.put(mirror.name(), new HashSet<>(Column.names(mirror.columns())));
          }
        }
      }
    }
  }

  private CascadeNeeds cascades(Map<String, Set<String>> used) {
    Map<TableName, List<ReferentialAction>> actions = new HashMap<>();
    if (!file.fullMode() && layout.dialect().procedural()) {
      Map<TableName, Set<String>> read = new HashMap<>();
      used.forEach((input, columns) -> read.put(requireNonNull(tables.get(input)).name(), columns));
      sources.forEach(
          (name, source) ->
              actions.putAll(
                  source.unloggedActions(
                      Maps.filterKeys(read, table -> table.source().equals(name)))));
    }
    return new CascadeNeeds(actions);
  }

  private SourceColumn inWarehouseTypes(SourceColumn column) {
    SourceColumn.Generated generated = column.generated();
    return generated == null
        ? column
        : new SourceColumn(
            column.number(),
            column.name(),
            column.type(),
            new SourceColumn.Generated(
                respelled(generated.expression()).text(), generated.inputs()));
  }

  private Mirror mirror(
      String input, Set<String> used, boolean everyVersion, CascadeNeeds cascades) {
    SourceTable table = requireNonNull(tables.get(input));
    Set<String> captured = new HashSet<>(used);
    captured.addAll(table.identity());
    captured.addAll(
        requireNonNull(sources.get(table.name().source())).alwaysCaptured(table.name()));
    List<SourceColumn> columns = table.columns().stream().map(this::inWarehouseTypes).toList();
    for (SourceColumn column : columns) {
      SourceColumn.Generated generated = column.generated();
      String where = "column " + column.name() + " of " + table.name();
      if (generated != null && used.contains(column.name()) && layout.engine() != Engine.POSTGRES) {
        problems.add(
            Problem.setup(
                "Changes do not carry a generated column, and only PostgreSQL can compute it as the"
                    + " source does",
                where,
                "Leave it out, and write its expression in the select: " + generated.expression()));
      } else if (generated != null && used.contains(column.name())) {
        captured.addAll(generated.inputs());
        collecting(
            () ->
                extensions.describe(
                    Sql.of(
                        "SELECT (${value}) AS value FROM ${table}",
                        new Sql(generated.expression()),
                        Sql.name(input)),
                    "the generated " + where));
      }
      if (captured.contains(column.name())
          && column.name().startsWith(Layout.PREFIX)
          && !column.equals(Versions.COLUMN)
          && !RowOrder.is(column)) {
        problems.add(
            Problem.setup(
                "Names that begin with " + Layout.PREFIX + " are Starfeed's own",
                where,
                "Rename the column, or do not read it"));
      } else if (captured.contains(column.name())
          && layout.dialect().systemColumns().contains(column.name())) {
        problems.add(
            Problem.setup(
                "The warehouse keeps the name " + column.name() + " for itself",
                where,
                "Rename the column, or do not read it"));
      }
    }
    return new Mirror(
        new Capture(
            table,
            columns.stream().filter(column -> captured.contains(column.name())).toList(),
            everyVersion,
            List.of(),
            cascades.of(table.name())),
        requireNonNull(tableColumns.get(input)).stream()
            .filter(column -> captured.contains(column.name()))
            .toList(),
        List.of());
  }
}

package dev.starfeed.ddl.statement;

import dev.starfeed.ddl.dialect.Unfit;
import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.model.Read;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.plan.MirrorInput;
import dev.starfeed.ddl.plan.Plan;
import dev.starfeed.ddl.plan.Upkeep;
import dev.starfeed.ddl.query.Select;
import dev.starfeed.ddl.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs a target's query, for the touched keys or for all, into its incoming table. */
public record Evaluation(Plan plan, Upkeep upkeep) {
  /**
   * What a row's own values can cause, as PL/pgSQL names it and as SQLSTATE classes. A cast of NaN
   * to an integer counts as a feature that is not supported.
   */
  private static final String ROW_FAILURES =
      "data_exception OR cardinality_violation OR plpgsql_error OR sql_routine_exception"
          + " OR feature_not_supported";

  private static final Set<String> ROW_FAILURE_CLASSES = Set.of("22", "21", "P0", "2F", "0A");

  /** For how long failing keys are sought, before all of the target is held back. */
  public static final int SEARCH_SECONDS = 300;

  public static boolean isRowFailure(@Nullable String sqlState) {
    return sqlState != null && ROW_FAILURE_CLASSES.contains(sqlState.substring(0, 2));
  }

  /** The query over the whole of its inputs. */
  public Sql plainQuery() {
    return upkeep
        .select()
        .over(mention -> fitted(mention, plan.input(mention.read().input()).table(), Sql.EMPTY));
  }

  public Sql all() {
    return whole(Sql.EMPTY);
  }

  /** All of the query's rows beyond a frontier. */
  public Sql beyond(Frontier frontier) {
    return whole(new Sql(" WHERE " + frontier.beyond()));
  }

  private Sql whole(Sql filter) {
    return Sql.of(
        """
        INSERT INTO ${incoming}
        SELECT sf$query.*, 0, true FROM (
          ${query}
        ) AS sf$query${filter}
        """,
        upkeep.incoming().name(),
        plainQuery(),
        filter);
  }

  /**
   * The rows of the touched keys that have one pattern.
   *
   * @param past the mirrors to read as of each key's transaction; empty for the present
   */
  public Sql touched(NullPattern pattern, Set<String> past) {
    return touched(pattern, past, null);
  }

  /** The same for a range of numbered keys, which no other key's rows can make fail. */
  public Sql touchedBetween(long first, long last, NullPattern pattern, Set<String> past) {
    return touched(
        pattern, past, Sql.of("${first} AND ${last}", Sql.number(first), Sql.number(last)));
  }

  /** Gives the keys of these numbers their errors. */
  public Sql blame(Map<Long, String> errors) {
    return plan.dialect()
        .update(
            upkeep.keys().name(),
            Wanted.KEY,
            Sql.of("sf$error = failed.error"),
            Sql.of(
                "(VALUES ${errors}) AS failed (number, error)",
                Sql.list(
                    errors.entrySet(),
                    error ->
                        Sql.of(
                            "(${number}, ${error})",
                            Sql.number(error.getKey()),
                            Sql.literal(error.getValue())))),
            Sql.of("sf$key.sf$number = failed.number"));
  }

  /**
   * The same for all numbered keys, in a loop of the warehouse's own: each that fails gets its
   * error. The stride doubles while all is well and halves at a failure, so that few failures cost
   * few runs.
   */
  public Sql touchedCarefully(List<NullPattern> patterns, Set<String> past) {
    Sql block =
        Sql.of(
            """
            #variable_conflict use_column
            DECLARE
              sf$first bigint := 1;
              sf$stride bigint := 1;
              sf$count bigint := (SELECT max(sf$number) FROM ${keys});
              sf$deadline timestamptz := clock_timestamp() + ${seconds} * interval '1 second';
            BEGIN
              WHILE sf$first <= sf$count LOOP
                BEGIN
                  ${statements};
                  sf$first := sf$first + sf$stride;
                  sf$stride := sf$stride * 2;
                EXCEPTION WHEN ${failures} THEN
                  IF clock_timestamp() > sf$deadline THEN
                    RAISE;
                  ELSIF sf$stride = 1 THEN
                    UPDATE ${keys} SET sf$error = SQLERRM WHERE sf$number = sf$first;
                    sf$first := sf$first + 1;
                  ELSE
                    sf$stride := sf$stride / 2;
                  END IF;
                END;
              END LOOP;
            END
            """,
            upkeep.keys().name(),
            Sql.number(SEARCH_SECONDS),
            Sql.join(
                ";\n",
                patterns.stream()
                    .map(
                        pattern ->
                            touched(pattern, past, Sql.of("sf$first AND sf$first + sf$stride - 1")))
                    .toList()),
            new Sql(ROW_FAILURES));
    return Sql.of("DO ${block}", Sql.literal(block.text()));
  }

  private Sql touched(NullPattern pattern, Set<String> past, @Nullable Sql numbers) {
    boolean careful = numbers != null;
    Sql keys = upkeep.keys().name();
    Sql filter =
        Sql.of(
            "${pattern}${range}",
            pattern.holds(Wanted.KEY),
            new Sql(" AND sf$key.sf$number BETWEEN " + numbers).when(careful));
    if (!plan.dialect().indexed()) {
      return joined(new Wanted(pattern, keys, filter), past, careful);
    } else if (past.isEmpty()) {
      return Sql.of(
          """
          INSERT INTO ${incoming}
          SELECT sf$rows.*, (SELECT sf$txn FROM ${keys} LIMIT 1), true FROM (
            ${rows}
          ) AS sf$rows
          """,
          upkeep.incoming().name(),
          keys,
          rows(new Wanted(pattern, keys, filter), past, careful));
    }
    // One key at a time keeps every look-up on an index, but would compute a partition once for
    // each of its rows.
    boolean together = upkeep.hasPeers();
    Wanted wanted =
        together
            ? new Wanted(
                pattern, keys, Sql.of("${filter} AND sf$key.sf$txn = sf$moment.sf$txn", filter))
            : new Wanted(pattern, null, Sql.TRUE);
    return Sql.of(
        """
        INSERT INTO ${incoming}
        SELECT sf$rows.*, ${moment}.sf$txn, true
        FROM (SELECT ${columns} FROM ${keys} AS sf$key WHERE ${filter}) AS ${moment}
        CROSS JOIN LATERAL (
          ${rows}
          OFFSET 0
        ) AS sf$rows
        """,
        upkeep.incoming().name(),
        new Sql(momentOf(wanted)),
        new Sql(together ? "DISTINCT sf$txn" : "*"),
        keys,
        filter,
        rows(wanted, past, careful));
  }

  private Sql joined(Wanted wanted, Set<String> past, boolean careful) {
    JoinedSlices slices =
        new JoinedSlices(
            new Slices(plan, upkeep, wanted, (name, columns) -> plan.input(name).table(), careful),
            wanted,
            past);
    boolean timed = !past.isEmpty();
    Function<Select.Mention, Sql> relation =
        mention -> fitted(mention, slices.at(mention), new Sql(", " + Select.MOMENT).when(timed));
    return Sql.of(
        """
        INSERT INTO ${incoming}
        SELECT ${columns}, sf$key.sf$txn, true FROM (
          ${query}
        ) AS sf$query
        JOIN ${keys} AS sf$key ON ${same}${moment} AND ${filter}
        """,
        upkeep.incoming().name(),
        Rows.of("sf$query", Column.names(upkeep.target().columns())),
        timed ? upkeep.select().overMoments(relation) : upkeep.select().over(relation),
        upkeep.keys().name(),
        wanted.pattern().matches("sf$query", Wanted.KEY),
        new Sql(" AND sf$key.sf$txn = sf$query." + Select.MOMENT).when(timed),
        wanted.filter());
  }

  private static String momentOf(Wanted wanted) {
    return wanted.table() == null ? Wanted.KEY : "sf$moment";
  }

  private Sql rows(Wanted wanted, Set<String> past, boolean careful) {
    BiFunction<String, List<String>, Sql> rows =
        (name, columns) ->
            plan.input(name) instanceof MirrorInput mirror && past.contains(name)
                ? mirror.asOf(columns, new Sql(momentOf(wanted) + ".sf$txn"))
                : plan.input(name).table();
    Slices slices = new Slices(plan, upkeep, wanted, rows, careful);
    Function<Select.Mention, Sql> relation =
        mention ->
            fitted(
                mention,
                slices
                    .at(mention)
                    .orElseGet(() -> rows.apply(mention.read().input(), mention.read().used())),
                Sql.EMPTY);
    return Sql.of(
        """
        SELECT * FROM (
          ${query}
        ) AS sf$query
        WHERE ${wanted}
        """,
        careful
            ? upkeep.select().overGuarded(relation, upkeep.scope(), wanted::includes)
            : upkeep.select().over(relation),
        wanted.exists(List.of(), List.of(wanted.pattern().matches("sf$query", Wanted.KEY))));
  }

  /**
   * Gives rows exactly the columns and values that the query was written against, where it can
   * tell.
   *
   * @param further columns to pass on, each after a comma
   */
  private Sql fitted(Select.Mention mention, Sql rows, Sql further) {
    Read read = mention.read();
    boolean whole = mention.wholeRow() || mention.renamed();
    if (!whole
        && !spoilsUsing(mention)
        && read.columns().stream().allMatch(column -> checked(read, column).isEmpty())) {
      return rows;
    }
    return Sql.of(
        "(SELECT ${columns}${further} FROM ${rows} AS sf$row)",
        Sql.list(
            read.columns().stream()
                .filter(column -> whole || read.used().contains(column.name()))
                .toList(),
            column ->
                checked(read, column)
                    .map(value -> Sql.of("${value} AS ${column}", value, Sql.name(column.name())))
                    .orElse(
                        Sql.of(
                            read.used().contains(column.name()) ? "${column}" : "NULL AS ${column}",
                            Sql.name(column.name())))),
        further,
        rows);
  }

  /** Whether a mirror has gained a column that the query would find twice by a name in USING. */
  private boolean spoilsUsing(Select.Mention mention) {
    return plan.star().mirror(mention.read().input()).stream()
        .flatMap(mirror -> Column.names(mirror.columns()).stream())
        .filter(upkeep.select().usingColumns()::contains)
        .anyMatch(name -> Column.named(mention.read().columns(), name).isEmpty());
  }

  /** A mirror's value in a form that fails for a stand-in, if the column can hold one. */
  private Optional<Sql> checked(Read read, Column column) {
    return plan.dialect().holdsEveryValue() || !read.used().contains(column.name())
        ? Optional.empty()
        : plan.star()
            .mirror(read.input())
            .flatMap(mirror -> Unfit.reading(column, mirror.capture().name().name()));
  }

  /** Adds a row that is not live for each stored key that the whole query no longer gives. */
  public Sql absentFromAll() {
    return absentAmong(TargetTable.live(upkeep.target(), "stored"));
  }

  Sql absentAmong(Sql filter) {
    Target target = upkeep.target();
    return absent(
        Sql.of(
            "SELECT ${key}, 0 FROM ${target} AS stored WHERE ${live}",
            Sql.names(target.key()),
            plan.layout().target(target.name()),
            filter));
  }

  /** The same among the touched keys, but for those that failed. */
  public Sql absentFromTouched(List<NullPattern> patterns) {
    Sql key = Sql.names(upkeep.target().key());
    if (upkeep.scopeIsKey()) {
      return absent(
          Sql.of(
              "SELECT ${key}, sf$txn FROM ${keys} WHERE sf$error IS NULL",
              key,
              upkeep.keys().name()));
    }
    List<Sql> places = new ArrayList<>(List.of(plan.layout().target(upkeep.target().name())));
    if (upkeep.perTransaction()) {
      places.add(
          Sql.of("(SELECT DISTINCT ${key} FROM ${incoming})", key, upkeep.incoming().name()));
    }
    List<Sql> selects = new ArrayList<>();
    for (NullPattern pattern : patterns) {
      for (Sql place : places) {
        selects.add(
            Sql.of(
                "SELECT ${key}, sf$key.sf$txn FROM ${keys} AS sf$key JOIN ${place} AS known ON"
                    + " ${same} WHERE ${pattern} AND sf$key.sf$error IS NULL",
                Rows.of("known", upkeep.target().key()),
                upkeep.keys().name(),
                place,
                pattern.matches("known", Wanted.KEY),
                pattern.holds(Wanted.KEY)));
      }
    }
    return absent(Sql.join("\nUNION ALL ", selects));
  }

  private Sql absent(Sql candidates) {
    return Sql.of(
        """
        INSERT INTO ${incoming} (${key}, sf$txn, sf$live)
        SELECT *, false FROM (
          ${candidates}
          EXCEPT SELECT ${key}, sf$txn FROM ${incoming}
        ) AS absent
        """,
        upkeep.incoming().name(),
        Sql.names(upkeep.target().key()),
        candidates);
  }

  /** A dimension's row whose key is all NULL is the unknown member, which is there already. */
  public Sql dropUnknownMember() {
    return Sql.of(
        "DELETE FROM ${incoming} AS incoming WHERE ${unknown}",
        upkeep.incoming().name(),
        Rows.allNull("incoming", upkeep.target().key()));
  }
}

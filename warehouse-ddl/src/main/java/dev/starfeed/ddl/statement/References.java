package dev.starfeed.ddl.statement;

import com.google.common.collect.Lists;
import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.model.Decimal;
import dev.starfeed.ddl.model.Reference;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.plan.Plan;
import dev.starfeed.ddl.plan.Upkeep;
import dev.starfeed.ddl.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Turns a target's natural keys into the surrogate keys of its dimensions. */
public record References(Plan plan, Target target) {

  private static final String NULL_SAFE = "(${key} = ${by} OR ${key} IS NULL AND ${by} IS NULL)";

  private static final Map<String, Long> LARGEST_INTEGERS =
      Map.of(
          "smallint",
          (long) Short.MAX_VALUE,
          "integer",
          (long) Integer.MAX_VALUE,
          "bigint",
          Long.MAX_VALUE);

  /** The instant that an event time stands for, within the span that versions cover. */
  static Sql instant(Column at, String alias) {
    Sql value = Rows.column(alias, at.name());
    if (at.baseType().equals(Column.TIMESTAMPTZ)) {
      return Sql.of(
          "least(greatest(${time}, ${firstDay}), timestamptz '9999-12-29')", value, Rows.FIRST_DAY);
    }
    Sql instant =
        at.type().equals(Column.DATE)
            ? Sql.of(
                "(least(greatest(${day}, date '1899-01-01'), date '9999-12-29') + 1)::timestamptz -"
                    + " interval '1 microsecond'",
                value)
            : Sql.of(
                "least(greatest(${time}, '1899-01-01'::${type}),"
                    + " '9999-12-30'::${type})::timestamptz",
                value,
                new Sql(Column.TIMESTAMP));
    return Sql.of("greatest(${instant}, ${firstDay})", instant, Rows.FIRST_DAY);
  }

  /** Adds the members that the incoming rows name and the dimension lacks. */
  public Sql addMembers(Reference reference, Upkeep upkeep) {
    return addMembers(reference, upkeep.incoming().name(), Sql.of("sf$row.sf$live"));
  }

  /** The same for all of the target's stored rows. */
  public Sql addMembersOfAll(Reference reference) {
    return addMembers(reference, table(), real());
  }

  private Sql addMembers(Reference reference, Sql rows, Sql filter) {
    Target dimension = plan.target(reference.dimension());
    Sql members = plan.layout().target(dimension.name());
    if (dimension.calendar()) {
      return new Calendar(plan.layout(), dimension)
          .add(
              Sql.of(
                  "SELECT ${day} FROM ${rows} AS sf$row WHERE ${filter}",
                  day(reference),
                  rows,
                  filter));
    }
    Defaults defaults =
        new TargetTable(plan.layout(), dimension)
            .defaultsBeside(
                Lists.asList(Target.IS_INFERRED, dimension.key().toArray(String[]::new)));
    boolean collated = plan.hasCollatedKey(dimension);
    Sql sortKeys = Sql.list(dimension.key(), key -> plan.sortKey(dimension, key, Sql.name(key)));
    // With indexes the anti-join leaves keys with a NULL in them; the unique index knows those.
    return Sql.of(
        """
        INSERT INTO ${dimension} (${key}, is_inferred${others})
        SELECT ${oneOfEquals}*, true${defaults} FROM (
          SELECT DISTINCT ${by} FROM ${rows} AS sf$row
          WHERE ${filter} AND NOT (${unknown}) AND ${fits}
            AND NOT EXISTS (SELECT FROM ${dimension} AS member WHERE ${sameKey})
        ) AS missing (${key})${first}${unlessPresent}
        """,
        members,
        Sql.names(dimension.key()),
        defaults.columns(),
        new Sql("DISTINCT ON (" + sortKeys + ") ").when(collated),
        defaults.values(),
        Rows.of("sf$row", reference.by()),
        rows,
        filter,
        Rows.allNull("sf$row", reference.by()),
        fits(reference, dimension),
        sameKey(reference, dimension, "member", equality(), collated),
        new Sql(" ORDER BY " + sortKeys + ", " + plan.dialect().text(Rows.names(dimension.key())))
            .when(collated),
        plan.dialect().unlessPresent());
  }

  /** The widest comparison that a join can use. */
  private String equality() {
    return plan.dialect().indexed() ? "${key} = ${by}" : "${key} IS NOT DISTINCT FROM ${by}";
  }

  /** A value that the key's type cannot hold names no member, now or later. */
  private Sql fits(Reference reference, Target dimension) {
    List<Sql> conditions = new ArrayList<>();
    for (int i = 0; i < reference.by().size(); i++) {
      String type = dimension.column(dimension.key().get(i)).type();
      Sql value = Rows.column("sf$row", reference.by().get(i));
      if (!type.equals(target.column(reference.by().get(i)).type())) {
        conditions.add(
            Sql.of(
                "(CASE WHEN ${inRange} THEN CAST(${value} AS ${type}) = ${value} ELSE ${value} IS"
                    + " NULL END) IS NOT FALSE",
                inRange(value, type),
                value,
                new Sql(type)));
      }
    }
    return Sql.all(conditions);
  }

  /** Whether a value can be cast to a type without an overflow. */
  private static Sql inRange(Sql value, String type) {
    Decimal size = Decimal.of(type).orElse(null);
    if (size != null) {
      return Sql.of(
          "${value} BETWEEN -${largest} AND ${largest}",
          value,
          new Sql("9".repeat(size.precision()) + "e" + -size.scale()));
    }
    Long largest = LARGEST_INTEGERS.get(type);
    return largest == null
        ? Sql.TRUE
        : Sql.of(
            "${value} BETWEEN ${low} AND ${high}",
            value,
            Sql.number(-largest - 1),
            Sql.number(largest));
  }

  /** Selects from rows that go by the alias {@code sf$row}, and adds each reference's value. */
  Sql resolved(List<Reference> references, Sql columns, Sql rows) {
    StringBuilder values = new StringBuilder();
    StringBuilder joins = new StringBuilder();
    for (int i = 0; i < references.size(); i++) {
      Reference reference = references.get(i);
      Target dimension = plan.target(reference.dimension());
      String alias = "member" + (i + 1);
      Sql members =
          Sql.of(
              "${dimension} AS ${alias}", plan.layout().target(dimension.name()), new Sql(alias));
      Sql key = Rows.column(alias, dimension.surrogateKey());
      joins
          .append("\nLEFT JOIN ")
          .append(members)
          .append(" ON ")
          .append(match(reference, dimension, alias, equality(), false));
      if (plan.hasCollatedKey(dimension)) {
        joins.append(" AND NOT " + alias + ".is_inferred AND NOT " + alias + ".is_deleted");
        values.append(
            ",\n       "
                + Sql.of(
                    "coalesce(${key}, ${equal}, -1) AS ${column}",
                    key,
                    equalMember(reference, dimension),
                    Sql.name(reference.column())));
        continue;
      }
      Sql partlyNull =
          Sql.of(
              "CASE WHEN num_nulls(${by}) > 0 THEN (SELECT ${key} FROM ${members} WHERE ${match})"
                  + " END, ",
              Rows.of("sf$row", reference.by()),
              key,
              members,
              match(reference, dimension, alias, NULL_SAFE, false));
      values
          .append(",\n       ")
          .append(
              Sql.of(
                  "coalesce(${key}, ${partlyNull}-1) AS ${column}",
                  key,
                  partlyNull.when(reference.by().size() > 1 && plan.dialect().indexed()),
                  Sql.name(reference.column())));
    }
    return Sql.of(
        "SELECT ${columns}${values}\nFROM ${rows} AS sf$row${joins}",
        columns,
        new Sql(values.toString()),
        rows,
        new Sql(joins.toString()));
  }

  /**
   * For a row that spells its key as no live member does: the best of the members whose keys are
   * equal to it under their collation.
   */
  private Sql equalMember(Reference reference, Target dimension) {
    Function<String, Sql> best =
        comparison ->
            Sql.of(
                """
                (SELECT ${surrogate} FROM ${dimension} AS equal WHERE ${match}
                 ORDER BY equal.is_inferred, equal.is_deleted, NOT (${sameBytes}), ${bytes} LIMIT 1)
                """,
                Rows.column("equal", dimension.surrogateKey()),
                plan.layout().target(dimension.name()),
                match(reference, dimension, "equal", comparison, true),
                sameKey(reference, dimension, "equal", NULL_SAFE, false),
                plan.dialect().text(Rows.values("equal", dimension.key())));
    return reference.by().size() == 1
        ? best.apply(equality())
        : Sql.of(
            "CASE WHEN num_nulls(${by}) = 0 THEN ${whole} ELSE ${partly} END",
            Rows.of("sf$row", reference.by()),
            best.apply(equality()),
            best.apply(NULL_SAFE));
  }

  private Sql match(
      Reference reference, Target dimension, String alias, String comparison, boolean collated) {
    if (dimension.calendar()) {
      return Sql.of("${date} = ${day}", Rows.column(alias, Calendar.DATE), day(reference));
    }
    Sql sameKey = sameKey(reference, dimension, alias, comparison, collated);
    String at = reference.at();
    return at == null
        ? sameKey
        : Sql.of(
            """
            ${sameKey}
              AND ${member}.valid_from <= ${instant}
              AND ${instant} < ${member}.valid_to\
            """,
            sameKey,
            new Sql(alias),
            instant(target.column(at), "sf$row"));
  }

  /** Takes whether to compare by MySQL's collations, and not by bytes. */
  private Sql sameKey(
      Reference reference, Target dimension, String alias, String comparison, boolean collated) {
    List<Sql> conditions = new ArrayList<>();
    for (int i = 0; i < reference.by().size(); i++) {
      Column key = dimension.column(dimension.key().get(i));
      // The dimension's collation decides, as it does in its unique index. So does its citext,
      // which PostgreSQL would compare with a text as text.
      Sql cast = new Sql("::citext").when(key.type().equals("citext"));
      Sql collation = new Sql(" COLLATE " + key.collation()).when(key.collation() != null);
      UnaryOperator<Sql> compared =
          value -> collated ? plan.sortKey(dimension, key.name(), value) : value;
      conditions.add(
          Sql.of(
              comparison,
              compared.apply(Rows.column(alias, key.name())),
              compared.apply(
                  new Sql(
                      Rows.column("sf$row", reference.by().get(i)).text() + cast + collation))));
    }
    return Sql.all(conditions);
  }

  private static Sql day(Reference reference) {
    return Sql.of("${time}::date", Rows.column("sf$row", reference.by().get(0)));
  }

  /** Sets the references of the stored rows whose keys are among the incoming ones. */
  public Sql rekeyTouched(Upkeep upkeep, NullPattern pattern) {
    return rekey(
        Sql.of(
            "EXISTS (SELECT FROM ${incoming} AS incoming WHERE ${pattern} AND ${sameKey})",
            upkeep.incoming().name(),
            pattern.holds("incoming"),
            pattern.matches("sf$row", "incoming")));
  }

  public Sql rekeyAll() {
    return rekey(Sql.TRUE);
  }

  private Sql rekey(Sql filter) {
    List<String> unique = target.dimension() ? List.of(target.surrogateKey()) : target.key();
    Sql astray = astray(Sql.of("${id} AS sf$tid", plan.dialect().rowId("sf$row", unique)), filter);
    return plan.dialect()
        .update(
            table(),
            "stored",
            Rows.assignments(columns(), "due"),
            Sql.of("(\n  ${astray}\n) AS due", astray),
            Sql.of("${id} = due.sf$tid", plan.dialect().rowId("stored", unique)));
  }

  /** The stored rows with a reference that is not as due, and the values that are. */
  Sql astray(Sql selected, Sql filter) {
    return Sql.of(
        """
        SELECT * FROM (
          ${resolved}
          WHERE ${real} AND ${filter}
        ) AS resolved
        WHERE sf$stored <> ARRAY[${columns}]
        """,
        resolved(
            target.references(),
            Sql.of(
                "${selected}, ARRAY[${stored}] AS sf$stored",
                selected,
                Rows.of("sf$row", columns())),
            table()),
        real(),
        filter,
        Sql.names(columns()));
  }

  private List<String> columns() {
    return target.references().stream().map(Reference::column).toList();
  }

  private Sql real() {
    return target.dimension() ? Sql.of("NOT sf$row.is_inferred") : Sql.TRUE;
  }

  private Sql table() {
    return plan.layout().target(target.name());
  }
}

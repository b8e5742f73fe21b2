package dev.starfeed.ddl.statement;

import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.model.Reference;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.plan.Plan;
import dev.starfeed.ddl.plan.Upkeep;
import dev.starfeed.ddl.sql.Sql;
import java.util.ArrayList;
import java.util.List;

/** Writes the incoming rows to a target that keeps no versions. */
public record Merge(Plan plan, Upkeep upkeep) {
  private Target target() {
    return upkeep.target();
  }

  private Sql table() {
    return plan.layout().target(target().name());
  }

  /** A dimension gets its references afterwards, since one may point at the dimension itself. */
  private List<Reference> references() {
    return target().dimension() ? List.of() : target().references();
  }

  List<String> written() {
    List<String> columns = new ArrayList<>(Column.names(target().columns()));
    references().forEach(reference -> columns.add(reference.column()));
    return columns;
  }

  Sql withReferences(Sql rows) {
    return new References(plan, target()).resolved(references(), Sql.of("sf$row.*"), rows);
  }

  /** Gives a row if the target has any besides the unknown member. */
  public Sql findRows() {
    return Sql.of(
        "SELECT true FROM ${table} WHERE ${real} LIMIT 1",
        table(),
        target().dimension()
            ? Sql.of("${key} <> -1", Sql.name(target().surrogateKey()))
            : Sql.TRUE);
  }

  /** For an empty target, versioned or not, and for a bag whose old rows have been deleted. */
  public Sql insert() {
    Defaults defaults = new TargetTable(plan.layout(), target()).defaultsBeside(written());
    return Sql.of(
        """
        INSERT INTO ${table} (${columns}${others})
        SELECT ${columns}${defaults} FROM (
          ${rows}
        ) AS incoming
        WHERE sf$live${order}
        """,
        table(),
        Sql.names(written()),
        defaults.columns(),
        defaults.values(),
        withReferences(upkeep.incoming().name()),
        // Without an index, a range of keys is cheap to read only if it lies in few files.
        new Sql(" ORDER BY " + Sql.names(target().key()))
            .when(!plan.dialect().indexed() && !target().key().isEmpty()));
  }

  public Sql deleteAll() {
    return Sql.of("DELETE FROM ${table}", table());
  }

  /** Deletes a bag's rows in the touched scope. */
  public Sql deleteTouched(NullPattern pattern) {
    return Sql.of(
        "DELETE FROM ${table} AS stored WHERE EXISTS (SELECT FROM ${keys} AS sf$key WHERE"
            + " ${pattern} AND ${same} AND sf$key.sf$error IS NULL)",
        table(),
        upkeep.keys().name(),
        pattern.holds(Wanted.KEY),
        pattern.matches("stored", Wanted.KEY));
  }

  public Sql merge(NullPattern pattern) {
    Sql rows =
        Sql.of(
            "(SELECT * FROM ${incoming} AS incoming WHERE ${pattern})",
            upkeep.incoming().name(),
            pattern.holds("incoming"));
    List<String> columns = written();
    Sql gone = Sql.of("THEN DELETE");
    if (target().keepDeleted()) {
      rows = lastLive(rows);
      columns.add(Target.IS_DELETED);
      gone =
          Sql.of(
              "AND ${live} THEN UPDATE SET is_deleted = true",
              TargetTable.live(target(), "stored"));
    }
    if (target().dimension()) {
      columns.add(Target.IS_INFERRED);
    }
    Sql incoming = withReferences(rows);
    List<String> inserted = new ArrayList<>(columns);
    Defaults defaults = new TargetTable(plan.layout(), target()).defaultsBeside(columns);
    if (!defaults.byColumn().isEmpty()) {
      inserted.addAll(defaults.byColumn().keySet());
      incoming = Sql.of("SELECT *${defaults} FROM (${rows}) AS given", defaults.named(), incoming);
    }
    return Sql.of(
        """
        MERGE INTO ${table} AS stored
        USING (
          ${rows}
        ) AS incoming ON ${sameKey}
        WHEN MATCHED AND NOT incoming.sf$live ${gone}
        WHEN MATCHED AND incoming.sf$live AND ${differs}
          THEN UPDATE SET ${assignments}
        WHEN NOT MATCHED AND incoming.sf$live
          THEN INSERT (${columns}) VALUES (${values})
        """,
        table(),
        incoming,
        pattern.matches("stored", "incoming"),
        gone,
        Rows.differ(plan.dialect(), "stored", "incoming", columns),
        Rows.assignments(columns, "incoming"),
        Sql.names(inserted),
        Rows.of("incoming", inserted));
  }

  /** Each key's last values, and whether it has left since. */
  private Sql lastLive(Sql rows) {
    Sql key = Sql.names(target().key());
    return Sql.of(
        "(${last})",
        plan.dialect()
            .firstOfEach(
                key,
                Sql.of(
                    "*,\n"
                        + "  NOT first_value(sf$live) OVER (PARTITION BY ${key} ORDER BY sf$txn"
                        + " DESC) AS is_deleted${inferred}",
                    key,
                    new Sql(", false AS is_inferred").when(target().dimension())),
                Sql.of("${rows} AS states", rows),
                Sql.of("sf$live DESC, sf$txn DESC")));
  }
}

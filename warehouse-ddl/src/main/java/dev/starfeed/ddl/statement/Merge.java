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
    return Sql.of(
        """
        INSERT INTO ${table} (${columns})
        SELECT ${columns} FROM (
          ${rows}
        ) AS incoming
        WHERE sf$live
        """,
        table(),
        Sql.names(written()),
        withReferences(upkeep.incoming().name()));
  }

  public Sql deleteAll() {
    return Sql.of("DELETE FROM ${table}", table());
  }

  /** Deletes a bag's rows in the touched scope. */
  public Sql deleteTouched(NullPattern pattern) {
    return Sql.of(
        "DELETE FROM ${table} AS stored USING ${keys} AS sf$key WHERE ${pattern} AND ${same} AND"
            + " sf$key.sf$error IS NULL",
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
        withReferences(rows),
        pattern.matches("stored", "incoming"),
        gone,
        Rows.differ("stored", "incoming", columns),
        Rows.assignments(columns, "incoming"),
        Sql.names(columns),
        Rows.of("incoming", columns));
  }

  /** Each key's last values, and whether it has left since. */
  private Sql lastLive(Sql rows) {
    return Sql.of(
        """
        (SELECT DISTINCT ON (${key}) *,
                NOT first_value(sf$live) OVER (PARTITION BY ${key} ORDER BY sf$txn DESC) AS is_deleted${inferred}
         FROM ${rows} AS states
         ORDER BY ${key}, sf$live DESC, sf$txn DESC)
        """,
        Sql.names(target().key()),
        new Sql(", false AS is_inferred").when(target().dimension()),
        rows);
  }
}

package dev.starfeed.ddl.statement;

import dev.starfeed.ddl.plan.MirrorInput;
import dev.starfeed.ddl.source.Versions;
import dev.starfeed.ddl.sql.Sql;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps older changes from the rows of a mirror that has {@link Versions}. A live row holds its own
 * version, and a deleted one leaves it in a grave.
 */
public record Guard(MirrorInput input) {
  public static final String GRAVES = "graves";

  private static final Sql VERSION = Sql.name(Versions.COLUMN.name());

  public boolean needed() {
    return Versions.in(input.mirror().capture());
  }

  public Sql findDoubted() {
    return Sql.of("SELECT true FROM ${staging} WHERE ${doubted} LIMIT 1", staging(), doubted());
  }

  /** The changes that {@link #dropOlder} may drop. It leaves those that it spares doubted. */
  public Sql countDoubted() {
    return Sql.of(
        "SELECT count(*) FROM ${staging} WHERE ${doubted} AND ${version} <> ${mark}",
        staging(),
        doubted(),
        VERSION,
        Sql.literal(Versions.DOUBTED));
  }

  /** A truncate that comes after newer changes is a delete of each row, which those withstand. */
  public List<Sql> expandLateTruncates() {
    Sql late = Sql.of("${staging} WHERE sf$op = 'T' AND ${doubted}", staging(), doubted());
    return List.of(
        Sql.of(
            """
            INSERT INTO ${staging} (sf$txn, sf$seq, sf$op, ${version}, ${key})
            SELECT DISTINCT cut.sf$txn, cut.sf$seq, 'D'::"char", cut.${version}, ${knownKey}
            FROM (SELECT * FROM ${late}) AS cut
            JOIN (SELECT ${key}, -1 AS sf$seq FROM ${mirror}
                  UNION ALL SELECT ${key}, sf$seq FROM ${staging} WHERE sf$op <> 'T') AS known ON known.sf$seq < cut.sf$seq
            """,
            staging(),
            VERSION,
            Sql.names(input.leadingKey()),
            Rows.of("known", input.leadingKey()),
            late,
            input.table()),
        Sql.of("DELETE FROM ${late}", late));
  }

  public Sql dropOlder() {
    List<String> unique = new ArrayList<>(input.leadingKey());
    unique.add("sf$seq");
    return Sql.of(
        """
        MERGE INTO ${staging} AS staged
        USING (
          SELECT ${id} AS sf$tid, ${own} AS sf$own,
                 greatest(max(${own}) OVER earlier, ${storedVersion}, grave.version) AS sf$newest
          FROM ${staging} AS staged
          LEFT JOIN ${mirror} AS stored ON ${sameRow}
          LEFT JOIN ${graves} AS grave ON grave.mirror = ${name} AND grave.key = ${keyText}
          WHERE (${stagedKey}) IN (SELECT ${key} FROM ${staging} WHERE ${doubted})
          WINDOW earlier AS (PARTITION BY ${stagedKey} ORDER BY staged.sf$seq ROWS UNBOUNDED PRECEDING)
        ) AS judged ON ${id} = judged.sf$tid
        WHEN MATCHED AND sf$own = '' THEN UPDATE SET ${version} = sf$newest
        WHEN MATCHED AND ${doubted} AND sf$own < sf$newest THEN DELETE
        """,
        staging(),
        input.layout().dialect().rowId("staged", unique),
        version("staged"),
        version("stored"),
        input.table(),
        Rows.equal("stored", "staged", input.leadingKey()),
        graves(),
        name(),
        keyText("staged"),
        Rows.of("staged", input.leadingKey()),
        Sql.names(input.leadingKey()),
        doubted(),
        VERSION);
  }

  public Sql buryDeletes() {
    return bury(staging(), Sql.of("sf$op = 'D'"));
  }

  /** Moves the deleted rows of a new copy to graves. Graves beyond its end are of another log. */
  List<Sql> buryDeleted(Sql copy) {
    return List.of(
        Sql.of(
            """
            DELETE FROM ${graves}
            WHERE mirror = ${name} AND version > (SELECT coalesce(max(${version}), '') FROM ${copy} AS copied)
            """,
            graves(),
            name(),
            version("copied"),
            copy),
        bury(copy, deleted()),
        Sql.of("DELETE FROM ${copy} WHERE ${deleted}", copy, deleted()));
  }

  /** The rows of a new copy that are not deleted. */
  Sql living(Sql copy) {
    return Sql.of("(SELECT * FROM ${copy} WHERE NOT ${deleted})", copy, deleted());
  }

  private Sql bury(Sql rows, Sql filter) {
    return Sql.of(
        """
        MERGE INTO ${graves} AS grave
        USING (SELECT ${keyText} AS key, max(${version}) AS version FROM ${rows} AS gone WHERE ${filter} GROUP BY 1) AS gone
        ON grave.mirror = ${name} AND grave.key = gone.key
        WHEN MATCHED AND grave.version < gone.version THEN UPDATE SET version = gone.version
        WHEN NOT MATCHED THEN INSERT (mirror, key, version) VALUES (${name}, gone.key, gone.version)
        """,
        graves(),
        keyText("gone"),
        version("gone"),
        rows,
        filter,
        name());
  }

  private Sql keyText(String alias) {
    return input.layout().dialect().text(Rows.values(alias, input.leadingKey()));
  }

  private static Sql version(String alias) {
    return Sql.of(
        "trim(TRAILING ${marks} FROM ${row}.${version}) COLLATE \"C\"",
        Sql.literal(Versions.DOUBTED + Versions.DELETED),
        new Sql(alias),
        VERSION);
  }

  private static Sql doubted() {
    return Sql.of("${version} LIKE ${mark}", VERSION, Sql.literal("%" + Versions.DOUBTED));
  }

  private static Sql deleted() {
    return Sql.of("${version} LIKE ${mark}", VERSION, Sql.literal("%" + Versions.DELETED));
  }

  private Sql staging() {
    return new Staging(input).table().name();
  }

  private Sql graves() {
    return input.layout().own(GRAVES);
  }

  private Sql name() {
    return Sql.literal(input.tableName());
  }
}

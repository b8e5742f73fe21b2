package dev.starfeed.ddl.statement;

import dev.starfeed.ddl.plan.MirrorInput;
import dev.starfeed.ddl.source.Versions;
import dev.starfeed.ddl.sql.Sql;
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

  public List<Sql> dropOlder() {
    return List.of(expandLateTruncates(), judge());
  }

  /** A truncate that comes after newer changes is a delete of each row, which those withstand. */
  private Sql expandLateTruncates() {
    return Sql.of(
        """
        WITH cut AS (DELETE FROM ${staging} WHERE sf$op = 'T' AND ${doubted} RETURNING sf$txn, sf$seq, ${version})
        INSERT INTO ${staging} (sf$txn, sf$seq, sf$op, ${version}, ${key})
        SELECT cut.sf$txn, cut.sf$seq, 'D', cut.${version}, known.*
        FROM cut, LATERAL (SELECT ${key} FROM ${mirror}
                           UNION SELECT ${key} FROM ${staging} WHERE sf$op <> 'T' AND sf$seq < cut.sf$seq) AS known
        """,
        staging(),
        doubted(),
        VERSION,
        Sql.names(input.leadingKey()),
        input.table());
  }

  private Sql judge() {
    return Sql.of(
        """
        WITH judged AS (
          SELECT staged.ctid AS sf$tid, ${own} AS sf$own,
                 greatest(max(${own}) OVER earlier, ${storedVersion}, grave.version) AS sf$newest
          FROM ${staging} AS staged
          LEFT JOIN ${mirror} AS stored ON ${sameRow}
          LEFT JOIN ${graves} AS grave ON grave.mirror = ${name} AND grave.key = ${keyText}
          WHERE (${stagedKey}) IN (SELECT ${key} FROM ${staging} WHERE ${doubted})
          WINDOW earlier AS (PARTITION BY ${stagedKey} ORDER BY staged.sf$seq ROWS UNBOUNDED PRECEDING)
        ), older AS (
          DELETE FROM ${staging} AS staged USING judged
          WHERE staged.ctid = sf$tid AND ${doubted} AND sf$own <> '' AND sf$own < sf$newest
        )
        UPDATE ${staging} AS staged SET ${version} = sf$newest FROM judged WHERE staged.ctid = sf$tid AND sf$own = ''
        """,
        version("staged"),
        version("stored"),
        staging(),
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
    return bury(Sql.of("SELECT * FROM ${staging} WHERE sf$op = 'D'", staging()));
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
        bury(Sql.of("DELETE FROM ${copy} WHERE ${deleted} RETURNING *", copy, deleted())));
  }

  /** The rows of a new copy that are not deleted. */
  Sql living(Sql copy) {
    return Sql.of("(SELECT * FROM ${copy} WHERE NOT ${deleted})", copy, deleted());
  }

  private Sql bury(Sql rows) {
    return Sql.of(
        """
        WITH gone AS (${rows})
        INSERT INTO ${graves} AS grave SELECT ${name}, ${keyText}, max(${version}) FROM gone GROUP BY 2
        ON CONFLICT (mirror, key) DO UPDATE SET version = excluded.version WHERE grave.version < excluded.version
        """,
        rows,
        graves(),
        name(),
        keyText("gone"),
        version("gone"));
  }

  private Sql keyText(String alias) {
    return Sql.of("ROW(${key})::text COLLATE \"C\"", Rows.of(alias, input.leadingKey()));
  }

  private static Sql version(String alias) {
    return Sql.of(
        "rtrim(${row}.${version}, ${marks}) COLLATE \"C\"",
        new Sql(alias),
        VERSION,
        Sql.literal(Versions.DOUBTED + Versions.DELETED));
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

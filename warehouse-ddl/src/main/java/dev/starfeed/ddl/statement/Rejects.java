package dev.starfeed.ddl.statement;

import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.plan.Upkeep;
import dev.starfeed.ddl.sql.Sql;

/**
 * The list of keys that are held back. A key leaves it when its scope is next evaluated. An empty
 * key stands for a whole target whose failure could not be pinned on a key.
 */
public record Rejects(Layout layout, Upkeep upkeep) {
  public static final String TABLE = "rejects";

  public Sql clearAll() {
    return Sql.of("DELETE FROM ${rejects} WHERE target = ${target}", layout.own(TABLE), target());
  }

  public Sql clearTouched() {
    return Sql.of(
        "${clear} AND scope IN (SELECT ${scope} FROM ${keys} AS sf$key)",
        clearAll(),
        scope(Wanted.KEY),
        upkeep.keys().name());
  }

  public Sql holdAll(String reason) {
    return Sql.of(
        "INSERT INTO ${rejects} (target, key, scope, reason) VALUES (${target}, '{}', '{}',"
            + " ${reason})",
        layout.own(TABLE),
        target(),
        Sql.literal(reason));
  }

  public Sql listFailed() {
    return list(
        Sql.of(
            "SELECT ${scope}, ${scope}, sf$txn, sf$error FROM ${keys} AS sf$key WHERE sf$error IS"
                + " NOT NULL",
            scope(Wanted.KEY),
            upkeep.keys().name()));
  }

  /** Gives a row if some key has several. */
  public Sql findDoubled() {
    return Sql.of(
        "SELECT true FROM ${incoming} GROUP BY ${key}, sf$txn HAVING count(*) > 1 LIMIT 1",
        upkeep.incoming().name(),
        Sql.names(upkeep.target().key()));
  }

  public Sql listDoubled() {
    return list(
        Sql.of(
            """
            SELECT ${keyObject}, ${scope}, sf$txn, format('the select gives %s rows for this key', count(*))
            FROM ${incoming} AS incoming GROUP BY ${key}, sf$txn HAVING count(*) > 1
            """,
            Rows.json("incoming", upkeep.target().key()),
            scope("incoming"),
            upkeep.incoming().name(),
            Sql.names(upkeep.target().key())));
  }

  public Sql dropDoubled() {
    return Sql.of(
        """
        DELETE FROM ${incoming} WHERE ctid = ANY (ARRAY(
          SELECT sf$tid FROM (SELECT ctid AS sf$tid, count(*) OVER (PARTITION BY ${key}, sf$txn) AS sf$rows FROM ${incoming}) AS counted
          WHERE sf$rows > 1))
        """,
        upkeep.incoming().name(),
        Sql.names(upkeep.target().key()));
  }

  /** Lists those that no later transaction of the batch has evaluated again. */
  private Sql list(Sql found) {
    return Sql.of(
        """
        INSERT INTO ${rejects} (target, key, scope, reason)
        SELECT ${target}, found.key, found.scope, found.reason
        FROM (
          ${found}
        ) AS found (key, scope, txn, reason)
        LEFT JOIN (SELECT ${scope}, max(sf$txn) FROM ${keys} AS sf$key GROUP BY 1) AS latest (scope, txn) USING (scope)
        WHERE found.txn >= coalesce(latest.txn, 0)
        """,
        layout.own(TABLE),
        target(),
        found,
        scope(Wanted.KEY),
        upkeep.keys().name());
  }

  private Sql target() {
    return Sql.literal(upkeep.target().name());
  }

  private Sql scope(String alias) {
    return Rows.json(alias, upkeep.scope());
  }
}

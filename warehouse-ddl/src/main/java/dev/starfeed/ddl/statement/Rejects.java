package dev.starfeed.ddl.statement;

import com.google.common.collect.Lists;
import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.plan.Upkeep;
import dev.starfeed.ddl.sql.Sql;
import java.util.List;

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
        "INSERT INTO ${rejects} (target, key, scope, reason, listed_at) VALUES (${target}, '{}',"
            + " '{}', ${reason}, now())",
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
            SELECT ${keyObject}, ${scope}, sf$txn, 'the select gives ' || count(*) || ' rows for this key'
            FROM ${incoming} AS incoming GROUP BY ${key}, sf$txn HAVING count(*) > 1
            """,
            Rows.json(layout.dialect(), "incoming", upkeep.target().key()),
            scope("incoming"),
            upkeep.incoming().name(),
            Sql.names(upkeep.target().key())));
  }

  public Sql dropDoubled() {
    List<String> key = Lists.asList("sf$txn", upkeep.target().key().toArray(String[]::new));
    return Sql.of(
        """
        DELETE FROM ${incoming} AS incoming WHERE EXISTS (
          SELECT FROM (SELECT ${id} AS sf$tid, count(*) OVER (PARTITION BY ${key}) AS sf$rows FROM ${incoming} AS incoming) AS counted
          WHERE sf$rows > 1 AND sf$tid = ${id})
        """,
        upkeep.incoming().name(),
        layout.dialect().rowId("incoming", key),
        Sql.names(key));
  }

  /** Lists those that no later transaction of the batch has evaluated again. */
  private Sql list(Sql found) {
    return Sql.of(
        """
        INSERT INTO ${rejects} (target, key, scope, reason, listed_at)
        SELECT ${target}, found.key, found.scope, found.reason, now()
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
    return Rows.json(layout.dialect(), alias, upkeep.scope());
  }
}

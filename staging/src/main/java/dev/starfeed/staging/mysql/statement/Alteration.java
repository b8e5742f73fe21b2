package dev.starfeed.staging.mysql.statement;

import dev.starfeed.staging.mysql.catalog.QualifiedName;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/** Adds up the clauses of an ALTER TABLE. One that it does not know counts as changing rows. */
final class Alteration {
  private static final Set<String> HARMLESS =
      Set.of(
          "ALGORITHM",
          "ALTER",
          "ANALYZE",
          "AUTO_INCREMENT",
          "CHARACTER",
          "CHARSET",
          "COALESCE",
          "COLLATE",
          "COMMENT",
          "DEFAULT",
          "DISABLE",
          "ENABLE",
          "FORCE",
          "KEY_BLOCK_SIZE",
          "LOCK",
          "OPTIMIZE",
          "REBUILD",
          "REORGANIZE",
          "ROW_FORMAT",
          "STATS_AUTO_RECALC",
          "STATS_PERSISTENT",
          "STATS_SAMPLE_PAGES");

  private final Set<String> columns = new HashSet<>();
  private boolean dropsKey;
  private boolean changesRows;

  Alteration(boolean droppingRows) {
    changesRows = droppingRows;
  }

  Effect of(QualifiedName table) {
    return new Effect.Altered(table, Set.copyOf(columns), dropsKey, changesRows);
  }

  /** False, with the clause's verb taken, if the table is not the same one afterwards. */
  boolean follows(Words clause) {
    changesRows |=
        clause.has("PRIMARY")
            || clause.has("VERSIONING")
            || (clause.has("REFERENCES") && (clause.has("CASCADE") || clause.has("SET")))
            || (clause.has("ENGINE") && !clause.has("INNODB"));
    if (clause.takes("CONVERT", "EXCHANGE")) {
      return false;
    } else if (clause.takes("RENAME")) {
      if (!clause.takes("COLUMN")) {
        return clause.takes("INDEX", "KEY");
      }
      column(clause);
      clause.takes("TO");
      column(clause);
    } else if (clause.takes("ADD")) {
      add(clause);
    } else if (clause.takes("DROP")) {
      drop(clause);
    } else if (clause.takes("MODIFY")) {
      column(clause);
    } else if (clause.takes("CHANGE")) {
      column(clause);
      column(clause);
    } else {
      changesRows |=
          !clause.isEmpty() && !clause.takes("ENGINE") && !HARMLESS.contains(clause.peek());
    }
    return true;
  }

  private void add(Words clause) {
    if (clause.takes("INDEX", "KEY", "UNIQUE", "FULLTEXT", "SPATIAL", "CONSTRAINT", "CHECK")
        || clause.takes("PRIMARY", "FOREIGN", "PARTITION")) {
      return;
    }
    clause.skipAll("COLUMN", "IF", "NOT", "EXISTS");
    if (clause.takes("(")) {
      clause.list().forEach(this::column);
    } else {
      column(clause);
    }
  }

  private void drop(Words clause) {
    if (clause.takes("INDEX", "KEY", "CONSTRAINT", "CHECK", "FOREIGN")) {
      dropsKey = true;
      clause.skipAll("IF", "EXISTS");
      changesRows |= clause.take().equalsIgnoreCase("PRIMARY");
    } else if (clause.takes("PARTITION", "PRIMARY")) {
      changesRows = true;
    } else {
      column(clause);
    }
  }

  private void column(Words clause) {
    clause.skipAll("COLUMN", "IF", "EXISTS");
    columns.add(clause.take().toLowerCase(Locale.ROOT));
  }
}

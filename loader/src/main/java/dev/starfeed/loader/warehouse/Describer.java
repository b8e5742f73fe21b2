package dev.starfeed.loader.warehouse;

import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.model.Functions;
import dev.starfeed.ddl.model.Read;
import dev.starfeed.ddl.sql.Sql;
import java.util.List;
import java.util.Optional;

/**
 * Has the warehouse parse a query over empty stand-ins for its inputs. That gives the query's
 * columns, the columns it reads, and its text in a regular form. It works inside a transaction that
 * is rolled back.
 */
public interface Describer {
  /**
   * What the warehouse has made of a query.
   *
   * @param query in the form that {@code Select} reads. Describing it again gives the same
   */
  record Description(String query, List<Column> columns, List<Read> reads, Functions functions) {}

  /**
   * A user's select with its names and strings quoted as {@code Lexer} expects them.
   *
   * @throws IllegalArgumentException if it cannot be read
   */
  default String requoted(String select) {
    return select;
  }

  /**
   * Offers an input to queries, in place of any by that name. Returns its columns as the warehouse
   * spells their types.
   */
  List<Column> offer(String input, List<Column> columns, List<String> primaryKey);

  /** Throws a problem of the set-up, at {@code where}, for a query that does not work. */
  Description describe(Sql query, String where);

  /** Empty for a warehouse that compares all texts by their bytes. */
  default Optional<CollationProbe> collationProbe() {
    return Optional.empty();
  }

  /** The extensions on which the queries described so far depend. */
  default List<String> extensionsUsed() {
    return List.of();
  }
}

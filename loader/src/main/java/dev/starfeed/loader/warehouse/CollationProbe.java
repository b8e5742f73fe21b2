package dev.starfeed.loader.warehouse;

import dev.starfeed.ddl.model.Column;
import dev.starfeed.ddl.sql.Sql;
import java.util.Map;

/** Has the warehouse derive the types and collations of values inside a query. */
public interface CollationProbe {
  /** The collation of a value that is made from columns with different ones. */
  String CONFLICT = "conflict";

  /** The name of a collation that only marks the columns that have it. */
  String marker(int number);

  /**
   * What the query passes to each of its probes, by the probe's number.
   *
   * @throws WarehouseException if the query does not work
   */
  Map<Integer, Column> run(Sql query);
}

package dev.starfeed.loader.export;

import dev.starfeed.loader.print.Results;
import dev.starfeed.staging.postgres.catalog.Queries;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A column of the rows that are exported.
 *
 * @param name differs from all others', even where case is ignored
 * @param base a type that every PostgreSQL has, without its size
 * @param precision the length of a text or the digits of a numeric; 0 if it has no limit
 */
record ResultColumn(String name, String base, int precision, int scale) {
  private static final Set<String> WITH_LENGTH = Set.of("character varying", "bpchar");

  static List<ResultColumn> of(ResultSet rows) throws SQLException {
    ResultSetMetaData about = rows.getMetaData();
    List<ResultColumn> columns = new ArrayList<>();
    for (String name : Results.distinctNames(about, String.CASE_INSENSITIVE_ORDER)) {
      int index = columns.size() + 1;
      String base = base(rows, about.getColumnTypeName(index));
      int precision = about.getPrecision(index);
      int scale = about.getScale(index);
      boolean sized =
          base.equals("numeric")
              ? scale >= 0 && scale <= precision
              : WITH_LENGTH.contains(base) && precision < Integer.MAX_VALUE;
      columns.add(new ResultColumn(name, base, sized ? precision : 0, sized ? scale : 0));
    }
    return columns;
  }

  private static String base(ResultSet rows, String driversName) throws SQLException {
    String name =
        switch (driversName) {
          case "smallserial" -> "int2";
          case "serial" -> "int4";
          case "bigserial" -> "int8";
          default -> driversName;
        };
    return Queries.list(
            rows.getStatement().getConnection(),
            "SELECT format_type(oid, -1) FROM pg_catalog.pg_type WHERE typname = ? AND typtype IN"
                + " ('b', 'r', 'm') AND typnamespace = 'pg_catalog'::regnamespace",
            row -> row.getString(1),
            name)
        .stream()
        .findFirst()
        .orElse("text");
  }

  /** As {@code format_type} spells it. */
  String type() {
    return (base.equals("bpchar") && precision > 0 ? "character" : base) + size();
  }

  String size() {
    if (precision == 0) {
      return "";
    }
    return "(" + precision + (isNumeric() ? "," + scale : "") + ")";
  }

  boolean isNumeric() {
    return base.equals("numeric");
  }
}

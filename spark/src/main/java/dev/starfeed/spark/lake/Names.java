package dev.starfeed.spark.lake;

import dev.starfeed.ddl.dialect.SparkSpelling;
import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.sql.Sql;

/** What Spark calls a pipeline's namespaces and tables. */
record Names(String catalog, Layout layout) {
  Sql namespace(String schema) {
    return new Sql(SparkSpelling.name(catalog) + "." + SparkSpelling.name(schema));
  }

  Sql table(String schema, String table) {
    return new Sql(namespace(schema) + "." + SparkSpelling.name(table));
  }

  Sql target(String table) {
    return table(layout.schema(), table);
  }

  Sql own(String table) {
    return table(layout.ownSchema(), table);
  }

  /** A string in Spark's spelling. */
  static Sql string(Object text) {
    return SparkSpelling.of(Sql.literal(text.toString()));
  }
}

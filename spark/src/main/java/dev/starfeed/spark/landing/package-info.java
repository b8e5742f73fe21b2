/** The values' way into Spark as Parquet files, and out of it as PostgreSQL's text. */
@NullMarked
package dev.starfeed.spark.landing;

import org.jspecify.annotations.NullMarked;

/**
 * Turns a select in Spark SQL into the regular form that {@code ddl.query} reads, which for the
 * other warehouse is what PostgreSQL prints. Spark's grammar parses it, and Spark gives its types.
 */
@NullMarked
package dev.starfeed.spark.select;

import org.jspecify.annotations.NullMarked;

/** Selects in Spark SQL, against what Spark itself makes of them. */
@NullMarked
package dev.starfeed.it.spark.select;

import org.jspecify.annotations.NullMarked;

/** The connection to Spark. */
@NullMarked
package dev.starfeed.spark.client;

import org.jspecify.annotations.NullMarked;

/** Reading the star on Spark beside the loading: users' queries, exports, counts and checks. */
@NullMarked
package dev.starfeed.spark.query;

import org.jspecify.annotations.NullMarked;

/** Kafka Connect's and Debezium's types and values, as PostgreSQL's types and text. */
@NullMarked
package dev.starfeed.staging.value;

import org.jspecify.annotations.NullMarked;

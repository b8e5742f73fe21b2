/** Debezium's JDBC sink and its two feeds, as the benchmark's peer. */
@NullMarked
package dev.starfeed.peers;

import org.jspecify.annotations.NullMarked;

/** Reading a slot through Debezium Embedded, with every value left as the server's own text. */
@NullMarked
package dev.starfeed.staging.postgres.debezium;

import org.jspecify.annotations.NullMarked;

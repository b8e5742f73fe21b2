/** Running a connector in Debezium Embedded. Knows nothing about any one database. */
@NullMarked
package dev.starfeed.staging.debezium;

import org.jspecify.annotations.NullMarked;

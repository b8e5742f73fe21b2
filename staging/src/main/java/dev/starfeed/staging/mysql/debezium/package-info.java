/** The binlog's rows, as Debezium decodes them. */
@NullMarked
package dev.starfeed.staging.mysql.debezium;

import org.jspecify.annotations.NullMarked;

/** MySQL and MariaDB as a source: checks, snapshots and the way to the binlog. */
@NullMarked
package dev.starfeed.staging.mysql;

import org.jspecify.annotations.NullMarked;

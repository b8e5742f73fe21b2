/** Logging in to a MySQL or MariaDB server, and what its errors mean. */
@NullMarked
package dev.starfeed.staging.mysql.server;

import org.jspecify.annotations.NullMarked;

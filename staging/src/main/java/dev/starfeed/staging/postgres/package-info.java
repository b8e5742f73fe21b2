/** PostgreSQL as a source, and connections to any PostgreSQL server. */
@NullMarked
package dev.starfeed.staging.postgres;

import org.jspecify.annotations.NullMarked;

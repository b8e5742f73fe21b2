/** A warehouse in PostgreSQL. */
@NullMarked
package dev.starfeed.loader.postgres;

import org.jspecify.annotations.NullMarked;

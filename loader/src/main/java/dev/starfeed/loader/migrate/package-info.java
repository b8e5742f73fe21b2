/**
 * Alters the warehouse from what it holds to what a star needs, and refuses what would lose
 * history.
 */
@NullMarked
package dev.starfeed.loader.migrate;

import org.jspecify.annotations.NullMarked;

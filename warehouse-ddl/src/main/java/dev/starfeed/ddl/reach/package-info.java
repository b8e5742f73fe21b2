/**
 * The one rule behind incremental upkeep: the paths along which a row of an input can affect a row
 * of the result. Read forwards they give the keys that a change touches; read backwards, the rows
 * that those keys need.
 */
@NullMarked
package dev.starfeed.ddl.reach;

import org.jspecify.annotations.NullMarked;

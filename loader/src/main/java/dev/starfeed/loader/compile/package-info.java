/**
 * Turns a pipeline file and the sources' catalogs into a star, with the warehouse as the judge of
 * SQL.
 */
@NullMarked
package dev.starfeed.loader.compile;

import org.jspecify.annotations.NullMarked;

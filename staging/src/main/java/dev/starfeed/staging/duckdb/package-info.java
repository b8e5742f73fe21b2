/** DuckDB, as a reader and writer of file formats. */
@NullMarked
package dev.starfeed.staging.duckdb;

import org.jspecify.annotations.NullMarked;

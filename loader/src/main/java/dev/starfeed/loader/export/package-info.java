/** Writes tables and queries to files, each whole or not at all. */
@NullMarked
package dev.starfeed.loader.export;

import org.jspecify.annotations.NullMarked;

/** Guesses a star from a source's tables and foreign keys, and writes it as a pipeline file. */
@NullMarked
package dev.starfeed.loader.init;

import org.jspecify.annotations.NullMarked;

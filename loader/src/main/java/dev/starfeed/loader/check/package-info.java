/** Finds all that would stop a pipeline, before it runs. */
@NullMarked
package dev.starfeed.loader.check;

import org.jspecify.annotations.NullMarked;

/** Keeps a pipeline loading for months: leading, standing by, and outliving failures. */
@NullMarked
package dev.starfeed.loader.daemon;

import org.jspecify.annotations.NullMarked;

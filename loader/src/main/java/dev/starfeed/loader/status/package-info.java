/** How a pipeline is doing, for the terminal, the page and the metrics alike. */
@NullMarked
package dev.starfeed.loader.status;

import org.jspecify.annotations.NullMarked;

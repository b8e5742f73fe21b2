/** Compares the warehouse with the sources at one position, and mends what differs. */
@NullMarked
package dev.starfeed.loader.verify;

import org.jspecify.annotations.NullMarked;

/** The seam that a warehouse implements, and what all warehouses share. */
@NullMarked
package dev.starfeed.loader.warehouse;

import org.jspecify.annotations.NullMarked;

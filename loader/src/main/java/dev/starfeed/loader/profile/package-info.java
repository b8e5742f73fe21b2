/** Sums a table up, for a look at it before modelling. */
@NullMarked
package dev.starfeed.loader.profile;

import org.jspecify.annotations.NullMarked;

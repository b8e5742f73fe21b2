/** Puts changes into the warehouse's staging tables. */
@NullMarked
package dev.starfeed.staging.landing;

import org.jspecify.annotations.NullMarked;

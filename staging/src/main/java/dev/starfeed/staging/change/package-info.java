/** Changes in the form in which they land in staging tables. */
@NullMarked
package dev.starfeed.staging.change;

import org.jspecify.annotations.NullMarked;

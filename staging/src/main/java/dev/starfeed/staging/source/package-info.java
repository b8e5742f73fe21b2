/** The seam between the loader and any source: its catalog, snapshots and changes. */
@NullMarked
package dev.starfeed.staging.source;

import org.jspecify.annotations.NullMarked;

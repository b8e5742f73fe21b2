/**
 * Carries changes from staging into the mirrors and the targets, one warehouse transaction at a
 * time.
 */
@NullMarked
package dev.starfeed.loader.batch;

import org.jspecify.annotations.NullMarked;

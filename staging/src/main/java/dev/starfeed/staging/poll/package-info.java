/**
 * What sources without a log share: reading on a schedule, and turning what is read into changes.
 */
@NullMarked
package dev.starfeed.staging.poll;

import org.jspecify.annotations.NullMarked;

/** What Prometheus scrapes. */
@NullMarked
package dev.starfeed.loader.metrics;

import org.jspecify.annotations.NullMarked;

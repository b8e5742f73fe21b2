/** Results as text: aligned tables for people, JSON for scripts. */
@NullMarked
package dev.starfeed.loader.print;

import org.jspecify.annotations.NullMarked;

/** Reloads and other work that is asked for, handed to a daemon, and kept on record. */
@NullMarked
package dev.starfeed.loader.job;

import org.jspecify.annotations.NullMarked;

/** What Starfeed tells a user when it cannot go on: what, where, and what to do. */
@NullMarked
package dev.starfeed.ddl.problem;

import org.jspecify.annotations.NullMarked;

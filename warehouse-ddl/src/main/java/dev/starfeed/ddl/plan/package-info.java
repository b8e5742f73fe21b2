/** How each target of a star is kept up, and the private tables and indexes which that needs. */
@NullMarked
package dev.starfeed.ddl.plan;

import org.jspecify.annotations.NullMarked;

/** The statements that carry a batch from staging into the star, one class for each step. */
@NullMarked
package dev.starfeed.ddl.statement;

import org.jspecify.annotations.NullMarked;

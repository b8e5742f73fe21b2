/**
 * The structure of a {@code select}. PostgreSQL parses the user's text; this package reads the form
 * in which it prints a query back, where every operator is bracketed and every column qualified.
 */
@NullMarked
package dev.starfeed.ddl.query;

import org.jspecify.annotations.NullMarked;

/** Writing SQL text: quoted names and values, and templates with named placeholders. */
@NullMarked
package dev.starfeed.ddl.sql;

import org.jspecify.annotations.NullMarked;

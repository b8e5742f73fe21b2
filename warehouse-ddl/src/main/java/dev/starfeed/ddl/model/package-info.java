/** The star: its targets as the user wrote them, and as the warehouse understood them. */
@NullMarked
package dev.starfeed.ddl.model;

import org.jspecify.annotations.NullMarked;

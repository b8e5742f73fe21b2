/** Source tables as a source's catalog describes them, and what is captured of them. */
@NullMarked
package dev.starfeed.ddl.source;

import org.jspecify.annotations.NullMarked;

/** What differs between the warehouses' SQL. */
@NullMarked
package dev.starfeed.ddl.dialect;

import org.jspecify.annotations.NullMarked;

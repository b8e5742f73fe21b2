/** The PostgreSQL warehouse: sessions on it, Starfeed's own state in it, and its types. */
@NullMarked
package dev.starfeed.loader.warehouse;

import org.jspecify.annotations.NullMarked;

/** A guided tour on a sample shop, with both servers embedded. */
@NullMarked
package dev.starfeed.loader.demo;

import org.jspecify.annotations.NullMarked;

/** What the tests add to the processes of their Spark. */
@NullMarked
package dev.starfeed.cluster;

import org.jspecify.annotations.NullMarked;

/** Objects in S3, or in a store that speaks its protocol. */
@NullMarked
package dev.starfeed.staging.s3;

import org.jspecify.annotations.NullMarked;

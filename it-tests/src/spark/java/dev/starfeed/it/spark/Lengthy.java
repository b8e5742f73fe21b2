package dev.starfeed.it.spark;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;

/** Marks a test, or a class of them, that {@code -Dstarfeed.spark.short} leaves out. */
@Retention(RetentionPolicy.RUNTIME)
@DisabledIfSystemProperty(
    named = Lengthy.SHORT,
    matches = "true",
    disabledReason = "Only the short part of the tests on Spark was asked for")
public @interface Lengthy {
  String SHORT = "starfeed.spark.short";
}

package dev.starfeed.staging.change;

/** A point between two of a source's transactions. Only that source can read or order it. */
public record Position(String text) {}

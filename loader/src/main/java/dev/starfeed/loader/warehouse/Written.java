package dev.starfeed.loader.warehouse;

/** How many of a target's rows a batch wrote. */
public record Written(long inserted, long updated, long deleted) {}

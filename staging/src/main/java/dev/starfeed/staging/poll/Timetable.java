package dev.starfeed.staging.poll;

import java.time.Instant;
import java.util.function.UnaryOperator;

/**
 * When a daemon reads a source.
 *
 * @param next gives the time of the reading that follows one
 * @param fixedTimes whether it names times of day. A daemon that starts then reads only if one has
 *     been missed, and otherwise at once
 */
public record Timetable(UnaryOperator<Instant> next, boolean fixedTimes) {}

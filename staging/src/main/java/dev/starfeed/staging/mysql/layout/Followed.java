package dev.starfeed.staging.mysql.layout;

import java.util.List;

/** What it takes to follow a captured table from the warehouse's position on. */
public record Followed(Layout layout, List<Cascade> cascades) {}

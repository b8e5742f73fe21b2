package dev.starfeed.staging.postgres;

import dev.starfeed.ddl.sql.Sql;

/**
 * A branch of a cluster's log. Each promotion, and each point-in-time restore, begins a new one.
 */
public final class Timeline {
  /**
   * An expression for a primary's timeline. Until the first checkpoint after a promotion, only the
   * point at which recovery ended has it.
   */
  public static final Sql CURRENT =
      Sql.of(
          """
          greatest((SELECT min_recovery_end_timeline FROM pg_control_recovery()),
                   (SELECT timeline_id FROM pg_control_checkpoint()))\
          """);

  private Timeline() {}
}

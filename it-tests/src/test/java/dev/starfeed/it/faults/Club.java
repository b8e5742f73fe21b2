package dev.starfeed.it.faults;

import dev.starfeed.it.rig.Database;
import dev.starfeed.it.rig.Project;
import java.util.List;

/** A pipeline of one dimension, whose history shows whether a change was lost or doubled. */
final class Club {
  static final String TABLE =
      "CREATE TABLE member (id int PRIMARY KEY, tier int); INSERT INTO member VALUES (1, 1)";
  static final String PIPELINE =
      """
      dimensions:
        dim_member: {select: "SELECT id, tier FROM member", key: [id], history: [tier]}
      """;
  static final String MENDING_PIPELINE =
      """
      sources:
        shop:
          type: postgres
          url: ${SHOP_URL}
          reader: ${READER:-debezium}
          on_lost_log: reload
      """
          + PIPELINE;
  static final String HISTORY =
      "SELECT string_agg(tier::text, ' ' ORDER BY valid_from) FROM dim_member WHERE id = 1";

  private Club() {}

  static Project found(Project project) {
    project.source().run(TABLE);
    project.pipeline(PIPELINE);
    return project;
  }

  /** Moves the member to a tier, and loads that. */
  static void load(Project project, int tier) {
    move(project, tier);
    project.run("run", "--once").succeeds();
  }

  static void move(Project project, int tier) {
    project.source().run("UPDATE member SET tier = " + tier);
  }

  /** The member's tiers, oldest first. */
  static String history(Database warehouse) {
    return warehouse.value(HISTORY);
  }

  /** Each version with its surrogate key. */
  static List<String> versions(Database warehouse) {
    return warehouse.run("SELECT member_key, id, tier, valid_from FROM dim_member ORDER BY 1");
  }
}

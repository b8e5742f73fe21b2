package dev.starfeed.it.kafka;

import dev.starfeed.it.rig.Project;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** A project for tests that write their own messages. */
abstract class Loading {
  static final String COPY = "tables:\n  item: {from: item}\n";
  static final String WITH_HISTORY =
      COPY
          + "dimensions:\n"
          + "  dim_item: {select: 'SELECT id, name FROM item', key: [id], history: [name]}\n";

  final Project project = newProject();

  Project newProject() {
    return new Project();
  }

  @AfterEach
  void close() {
    project.close();
  }

  /** Loads, and returns the copy's rows. */
  List<String> load() {
    project.run("run", "--once").succeeds();
    return rows();
  }

  List<String> rows() {
    return project.warehouse().run("SELECT * FROM item ORDER BY id");
  }

  /** Each version with the position at whose time it began. */
  List<String> history() {
    return project
        .warehouse()
        .run(
            """
            SELECT id, name, is_deleted, greatest(0, extract(epoch FROM valid_from - timestamptz '%s'))::bigint
            FROM dim_item WHERE NOT is_inferred ORDER BY id, valid_from
            """
                .formatted(Topic.START));
  }

  List<String> types() {
    return project
        .warehouse()
        .run(
            "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid ="
                + " 'item'::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum");
  }
}

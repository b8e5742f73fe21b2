package dev.starfeed.it.rig;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RigTest {
  @Test
  void scriptsRunAsInPsql() {
    try (Database database = Server.shared().createDatabase("rig")) {
      assertThat(
              database.run(
                  """
                  CREATE TABLE "t;" (id int, note text); -- a comment; with a ' in it
                  DO $body$ BEGIN INSERT INTO "t;" VALUES (1, $$a;b$$); END $body$;
                  COPY "t;" (id, note) FROM stdin;
                  2\tit's; data
                  3\t\\N
                  \\.
                  BEGIN; INSERT INTO "t;" VALUES (4, E'\\';'); INSERT INTO "t;" VALUES (5, ''';'); COMMIT;
                  SELECT *, id = 1 FROM "t;" ORDER BY id;
                  SELECT count(DISTINCT xmin::text) FROM "t;"
                  """))
          .containsExactly("1|a;b|t", "2|it's; data|f", "3|NULL|f", "4|';|f", "5|';|f", "3");
    }
  }

  @Test
  void slotsGoWithTheirDatabase() {
    try (Database database = Server.shared().createDatabase("rig")) {
      database.run("SELECT pg_create_logical_replication_slot('rig_slot', 'pgoutput')");
      assertThat(database.slots()).containsExactly("rig_slot");
    }
    assertThat(Server.shared().admin().run("SELECT slot_name FROM pg_replication_slots"))
        .doesNotContain("rig_slot");
  }

  @Test
  void aCrashEmptiesUnloggedTablesOnly() {
    try (LocalServer server = LocalServer.start()) {
      Database database = server.createDatabase("rig");
      database.run("CREATE TABLE kept AS SELECT 1 a; CREATE UNLOGGED TABLE lost AS SELECT 2 a");
      server.crash();
      server.restart();
      assertThat(database.run("TABLE kept; TABLE lost")).containsExactly("1");
    }
  }
}

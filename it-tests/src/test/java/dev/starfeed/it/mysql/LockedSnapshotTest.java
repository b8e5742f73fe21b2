package dev.starfeed.it.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starfeed.staging.mysql.SnapshotSessions;
import dev.starfeed.staging.mysql.catalog.QualifiedName;
import dev.starfeed.staging.mysql.server.MysqlUrl;
import dev.starfeed.staging.mysql.server.Sessions;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** MySQL's way to a snapshot, on MariaDB, which can tell whether its position is right. */
class LockedSnapshotTest {
  @Test
  void allSessionsSeeTheTableAsOfThePositionAndWritesGoOn() throws Exception {
    try (MariaDatabase shop = MariaServer.shared().createDatabase("shop");
        Sessions sessions = new Sessions(MysqlUrl.parse(shop.url(), "source shop"))) {
      shop.run("CREATE TABLE items (id int PRIMARY KEY)");
      CompletableFuture<?> writer =
          CompletableFuture.runAsync(
              () -> shop.run("FOR i IN 1..20000 DO INSERT INTO items VALUES (i); END FOR"));
      do {
        SnapshotSessions snapshot =
            SnapshotSessions.underLock(
                sessions, 3, List.of(new QualifiedName(shop.name(), "items")));
        for (Connection session : snapshot.sessions()) {
          assertThat(MariaDatabase.run(session, "SHOW STATUS LIKE 'binlog_snapshot_position'"))
              .containsExactly("Binlog_snapshot_position|" + snapshot.offset().bytes());
          sessions.end(session);
        }
      } while (!writer.isDone());
      writer.join();
    }
  }
}

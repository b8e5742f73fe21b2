package dev.starfeed.it.mysql;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.EventData;
import com.github.shyiko.mysql.binlog.event.GtidEventData;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.WriteRowsEventData;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** When the rows of the simulation's ledger committed on MySQL, which only its binlog tells. */
final class LedgerTimes {
  private final MariaDatabase shop;
  private final BinaryLogClient client;
  private final List<String> found = new ArrayList<>();
  private long committedAt;
  private long ledger = -1;

  LedgerTimes(MariaDatabase shop) {
    this.shop = shop;
    shop.run("CREATE TABLE commits (tick int PRIMARY KEY, micros bigint)");
    client =
        new BinaryLogClient(
            shop.server().host(), shop.server().port(), "root", shop.server().password());
    client.setBlocking(false);
    client.setKeepAlive(false);
    client.setConnectTimeout(60_000);
    client.registerEventListener(event -> note(event.getData()));
    expression();
  }

  private void note(EventData event) {
    if (event instanceof GtidEventData begin) {
      committedAt = begin.getImmediateCommitTimestamp();
      ledger = -1;
    } else if (event instanceof TableMapEventData map && map.getTable().equals("ledger")) {
      ledger = map.getTableId();
    } else if (event instanceof WriteRowsEventData rows && rows.getTableId() == ledger) {
      found.add("(" + rows.getRows().get(0)[0] + ", " + committedAt + ")");
    }
  }

  /** Over the ledger's rows that have committed by now. */
  synchronized String expression() {
    try {
      client.connect();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (!found.isEmpty()) {
      shop.run("SET sql_log_bin = 0; REPLACE INTO commits VALUES " + String.join(", ", found));
      found.clear();
    }
    return "(SELECT micros FROM commits WHERE commits.tick = ledger.tick)";
  }
}

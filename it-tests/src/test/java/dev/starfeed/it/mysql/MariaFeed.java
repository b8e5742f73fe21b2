package dev.starfeed.it.mysql;

import dev.starfeed.ddl.source.TableName;
import dev.starfeed.it.source.Feed;
import dev.starfeed.it.source.HeapMemory;
import dev.starfeed.staging.mysql.MysqlSource;
import dev.starfeed.staging.mysql.server.MysqlUrl;
import dev.starfeed.staging.source.SourceContext;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneOffset;

/** A feed from a new database on MariaDB. */
final class MariaFeed extends Feed {
  final MariaDatabase database;

  MariaFeed(MariaServer server) {
    this(server.createDatabase("source"), new HeapMemory());
  }

  private MariaFeed(MariaDatabase database, HeapMemory memory) {
    super(
        new MysqlSource(
            new SourceContext("shop", "source shop", Path.of("."), ZoneOffset.UTC, memory),
            MysqlUrl.parse(database.url(), "source shop"),
            MysqlSource.Cascades.COPY),
        "starfeed",
        memory);
    this.database = database;
  }

  @Override
  public Connection connect() throws SQLException {
    return database.connect();
  }

  @Override
  protected TableName name(String table) {
    return new TableName("shop", database.name(), table);
  }

  @Override
  public void close() {
    super.close();
    database.close();
  }
}

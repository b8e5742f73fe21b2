package dev.starfeed.staging.mysql.binlog;

import dev.starfeed.staging.mysql.server.MysqlUrl;
import dev.starfeed.staging.mysql.server.Sessions;
import dev.starfeed.staging.mysql.statement.StatementReader;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds a stored position in the binlog: by file and offset, and on another server by GTID. */
public final class Resumption {
  private static final Logger LOG = LoggerFactory.getLogger(Resumption.class);
  private static final String KEEP_LONGER =
      "See that binlog_expire_logs_seconds, or on RDS 'binlog retention hours', covers the longest"
          + " stop";

  private record Found(BinlogPosition stored, Continuity.Resumes resumes) {}

  private final Sessions sessions;
  private final MysqlUrl url;
  private @Nullable Found lastFailover;

  public Resumption(Sessions sessions) {
    this.sessions = sessions;
    url = sessions.url();
  }

  /** The reader is for the tables that are followed. */
  public Continuity from(BinlogPosition stored, Supplier<StatementReader> reader) {
    // A session that has outlasted a switch of the address would still speak to the old server.
    sessions.endIdle();
    Replication server = sessions.get(Replication::read);
    List<Offset> files =
        sessions.get(
            session ->
                BinlogStatus.read(session).isPresent()
                    ? BinlogStatus.files(session)
                    : List.<Offset>of());
    Gtids loaded = stored.gtids();
    if (loaded != null && server.hidesMoreThan(loaded)) {
      return new Continuity.Lost(
          "the server has replicated transactions without writing them to its binlog",
          "Give it log_replica_updates, which MariaDB calls log_slave_updates");
    } else if (isIn(files, stored)) {
      return new Continuity.Resumes(stored, Set.of());
    }
    String file = stored.offset().file();
    if (files.isEmpty() || server.serverId() == stored.serverId()) {
      // A server that was reset or restored gives its old GTIDs to other transactions.
      return files.stream().noneMatch(end -> end.file().equals(file))
          ? new Continuity.Lost("the binlog file " + file + " has been purged", KEEP_LONGER)
          : new Continuity.Lost(
              "the binlog file "
                  + file
                  + " is not the one that was read, as after a reset, a restore or a crash",
              "See that sync_binlog is 1, and that no two servers have one server_id");
    } else if (loaded == null || loaded.equals(Gtids.NONE) || !server.hasGtids()) {
      return new Continuity.Lost(
          "another server has taken over, as after a failover, and no GTIDs show where to go on in"
              + " its binlog",
          "On MySQL, see that gtid_mode is ON on all servers");
    } else if (lastFailover != null
        && lastFailover.stored().equals(stored)
        && isIn(files, lastFailover.resumes().place())) {
      return lastFailover.resumes();
    }
    Continuity found = new Failover(url, server, reader.get(), loaded).find(files);
    if (found instanceof Continuity.Resumes resumes) {
      LOG.info(
          "Server {} has taken over from server {} at {}, and has all that is loaded",
          server.serverId(),
          stored.serverId(),
          url);
      lastFailover = new Found(stored, resumes);
    }
    return found;
  }

  private boolean isIn(List<Offset> files, BinlogPosition place) {
    Offset offset = place.offset();
    Optional<Offset> file =
        files.stream().filter(end -> end.file().equals(offset.file())).findFirst();
    return file.isPresent()
        && !file.get().isBefore(offset)
        && Dump.origin(url, offset.file()).equals(place.origin());
  }
}

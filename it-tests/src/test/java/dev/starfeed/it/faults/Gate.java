package dev.starfeed.it.faults;

import dev.starfeed.it.rig.Database;
import dev.starfeed.it.rig.Script;
import java.sql.Connection;
import java.sql.SQLException;

/** Holds a loader in the middle of its warehouse transaction, until it is closed. */
public final class Gate implements AutoCloseable {
  private final Database warehouse;
  private final Connection holder;

  private Gate(Database warehouse, String script) throws SQLException {
    this.warehouse = warehouse;
    holder = warehouse.connect();
    Script.run(holder, script);
  }

  public static Gate beforeWriting(Database warehouse, String target) throws SQLException {
    return new Gate(warehouse, "BEGIN; LOCK " + target + " IN SHARE MODE");
  }

  static Gate atCreatingATarget(Database warehouse) throws SQLException {
    return new Gate(
        warehouse,
        """
        CREATE FUNCTION public.gate() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
          PERFORM pg_advisory_xact_lock(1) FROM pg_event_trigger_ddl_commands() WHERE schema_name = 'dw';
        END $$;
        CREATE EVENT TRIGGER gate ON ddl_command_end EXECUTE FUNCTION public.gate();
        SELECT pg_advisory_lock(1)
        """);
  }

  public void awaitArrival() {
    warehouse.await(
        """
        SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'
        """,
        "1");
  }

  @Override
  public void close() throws SQLException {
    holder.close();
  }
}

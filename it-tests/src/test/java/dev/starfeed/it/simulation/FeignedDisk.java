package dev.starfeed.it.simulation;

import dev.starfeed.it.rig.Database;

/** Has the server raise a full disk's error from triggers, which takes no privilege on the host. */
final class FeignedDisk implements Disk {
  @Override
  public void hold(Database warehouse) {
    warehouse.run(
        """
        CREATE TABLE public.disk_full ();
        CREATE FUNCTION public.use_disk() RETURNS void LANGUAGE plpgsql AS $$ BEGIN
          IF EXISTS (TABLE public.disk_full) THEN RAISE disk_full USING MESSAGE = 'No space left on device'; END IF;
        END $$;
        CREATE FUNCTION public.on_write() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          PERFORM public.use_disk(); RETURN NULL;
        END $$;
        CREATE FUNCTION public.on_create() RETURNS event_trigger LANGUAGE plpgsql AS $$ DECLARE made text; BEGIN
          PERFORM public.use_disk();
          FOR made IN SELECT object_identity FROM pg_event_trigger_ddl_commands()
                      WHERE command_tag = 'CREATE TABLE' AND schema_name = 'dw' LOOP
            EXECUTE format('CREATE TRIGGER disk AFTER INSERT OR UPDATE ON %s EXECUTE FUNCTION public.on_write()', made);
          END LOOP;
        END $$;
        CREATE EVENT TRIGGER disk ON ddl_command_end EXECUTE FUNCTION public.on_create()
        """);
  }

  @Override
  public void fill(Database warehouse) {
    warehouse.run("INSERT INTO public.disk_full DEFAULT VALUES");
  }

  @Override
  public void free(Database warehouse) {
    warehouse.run("DELETE FROM public.disk_full");
  }
}

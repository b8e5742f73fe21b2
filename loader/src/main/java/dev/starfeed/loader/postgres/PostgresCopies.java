package dev.starfeed.loader.postgres;

import dev.starfeed.ddl.plan.MirrorInput;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.ddl.statement.MirrorTable;
import dev.starfeed.loader.warehouse.Copies;
import dev.starfeed.loader.warehouse.WarehouseException;
import dev.starfeed.staging.source.Snapshot;
import java.io.IOException;
import java.sql.SQLException;
import java.util.function.Supplier;
import org.postgresql.PGConnection;
import org.postgresql.copy.PGCopyOutputStream;

/**
 * New copies as tables of Starfeed's own schema, into which slices are piped unparsed.
 *
 * @param others opens a further session
 */
record PostgresCopies(PostgresSession session, Supplier<PostgresSession> others) implements Copies {
  private static final int BUFFER = 128 * 1024;

  @Override
  public void create(MirrorInput mirror) {
    session.run(new MirrorTable(mirror).createNext());
  }

  @Override
  public Filler filler() {
    PostgresSession own = others.get();
    try {
      new WriterLock(session.layout()).enlistCopier(own);
      // A writer that takes over after this ends the copier. One that came before has ended this.
      session.run(Sql.of("SELECT"));
    } catch (WarehouseException e) {
      own.close();
      throw e;
    }
    return new Filler() {
      @Override
      public long fill(MirrorInput mirror, Snapshot.Slice slice) throws IOException {
        try {
          PGCopyOutputStream out =
              new PGCopyOutputStream(
                  own.connection().unwrap(PGConnection.class),
                  new MirrorTable(mirror).copyNext().text(),
                  BUFFER);
          slice.copyTo(out);
          return out.endCopy();
        } catch (SQLException e) {
          throw new WarehouseException(e);
        }
      }

      @Override
      public void close() {
        own.close();
      }
    };
  }

  @Override
  public void dropAll() {
    String schema = session.layout().ownSchema();
    session.run(
        session.catalog().relations(schema).stream()
            .filter(name -> name.startsWith(MirrorTable.NEXT_PREFIX))
            .map(name -> Sql.of("DROP TABLE ${copy}", Sql.name(schema, name)))
            .toList());
  }
}

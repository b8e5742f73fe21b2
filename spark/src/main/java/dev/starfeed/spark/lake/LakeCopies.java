package dev.starfeed.spark.lake;

import dev.starfeed.ddl.plan.MirrorInput;
import dev.starfeed.ddl.statement.MirrorTable;
import dev.starfeed.loader.warehouse.Copies;
import dev.starfeed.spark.landing.Packer;
import dev.starfeed.spark.landing.Parcel;
import dev.starfeed.staging.source.Snapshot;
import java.io.IOException;
import java.util.List;

/** New copies as Parquet files in the landing zone, a folder for each slice. */
record LakeCopies(WorkFiles files, Packer packer) implements Copies {
  @Override
  public void create(MirrorInput mirror) {
    files.create(new MirrorTable(mirror).next(), mirror.rowColumns(), List.of());
  }

  @Override
  public Filler filler() {
    return new Filler() {
      private volatile boolean closed;

      @Override
      public long fill(MirrorInput mirror, Snapshot.Slice slice) throws IOException {
        String folder = files.newFolder();
        try (Parcel parcel = packer.copy(mirror, folder)) {
          slice.copyTo(parcel);
          long rows = parcel.finish();
          if (rows > 0 && !closed) {
            files.attach(Command.parts(new MirrorTable(mirror).next()), folder, parcel.columns());
          }
          return rows;
        }
      }

      @Override
      public void close() {
        closed = true;
      }
    };
  }

  @Override
  public void dropAll() {
    files.removeAll();
  }
}

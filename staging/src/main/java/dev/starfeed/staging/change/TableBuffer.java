package dev.starfeed.staging.change;

import static dev.starfeed.staging.change.Route.ABSENT;

import dev.starfeed.ddl.source.Capture;
import dev.starfeed.ddl.source.SourceColumn;
import dev.starfeed.ddl.source.Versions;
import dev.starfeed.staging.change.Row.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One table's changes in the open chunk, encoded as {@link Chunk.Rows} describes. */
final class TableBuffer {
  /** The numbers that lead each row, shared by all tables of a stream. */
  static final class Counter {
    long transaction;
    long sequence;
  }

  private static final class Tally {
    long inserts;
    long updates;
    long deletes;
    long truncates;

    boolean unsent;

    long rows() {
      return inserts + updates + deletes + truncates;
    }

    void add(Tally other) {
      inserts += other.inserts;
      updates += other.updates;
      deletes += other.deletes;
      truncates += other.truncates;

      unsent |= other.unsent;
    }
  }

  private final Capture capture;
  private final Counter counter;
  private final boolean[] inIdentity;
  private final boolean bag;
  private final int version;
  private final CopyText text = new CopyText();
  private Tally kept = new Tally();
  private Tally open = new Tally();
  private int keptSize;

  TableBuffer(Capture capture, Counter counter) {
    this.capture = capture;
    this.counter = counter;
    List<SourceColumn> sent = capture.sent();
    List<String> identity = capture.table().identity();
    bag = identity.isEmpty();
    version = sent.indexOf(Versions.COLUMN);
    inIdentity = new boolean[sent.size()];
    for (int column = 0; column < inIdentity.length; column++) {
      inIdentity[column] = identity.contains(sent.get(column).name());
    }
  }

  Capture capture() {
    return capture;
  }

  /**
   * Like the other changes, it writes nothing and returns false if the row cannot be named or read.
   */
  boolean insert(Route route, Row row) {
    if (!usable(route, row, null)) {
      return false;
    }
    begin('I');
    text.nothing();
    values(route, row, null);
    return true;
  }

  boolean update(Route route, @Nullable Row old, Row row) {
    if (!usable(route, row, old) || (old == null ? bag : !usable(route, old, null))) {
      return false;
    }
    if (old != null && bag) {
      delete(route, old);
      begin('I');
      text.nothing();
    } else {
      boolean moved = old != null && moved(route, old, row);
      if (old != null && moved) {
        begin('D');
        unsent(route, row, old);
        identity(route, old);
      }
      begin(moved ? 'M' : 'U');
      unsent(route, row, old);
    }
    values(route, row, old);
    return true;
  }

  boolean delete(Route route, Row old) {
    if (!usable(route, old, null)) {
      return false;
    }
    begin('D');
    text.nothing();
    if (bag) {
      values(route, old, null);
    } else {
      identity(route, old);
    }
    return true;
  }

  void truncate(Route route, @Nullable Row versioned) {
    begin('T');
    text.nothing();
    for (int column = 0; column < inIdentity.length; column++) {
      value(
          column == version ? versioned : null,
          column == version ? route.fields()[column] : ABSENT);
    }
    end(route);
  }

  int size() {
    return text.size();
  }

  /** Puts the open transaction's rows beyond the reach of {@link #drop}. */
  void keep() {
    kept.add(open);
    open = new Tally();
    keptSize = text.size();
  }

  void drop() {
    open = new Tally();
    text.cutTo(keptSize);
  }

  Chunk.Rows take() {
    keep();
    Tally tally = kept;
    kept = new Tally();
    keptSize = 0;
    return new Chunk.Rows(
        capture,
        text.take(),
        tally.rows(),
        tally.inserts,
        tally.updates,
        tally.deletes,
        tally.truncates,
        tally.unsent);
  }

  private boolean usable(Route route, Row row, @Nullable Row old) {
    for (int column = 0; column < inIdentity.length; column++) {
      if (inIdentity[column] && holder(route.fields()[column], row, old) == null) {
        return false;
      }
    }
    return row.isReadable(route.fields());
  }

  private boolean moved(Route route, Row old, Row row) {
    for (int column = 0; column < inIdentity.length; column++) {
      int field = route.fields()[column];
      if (inIdentity[column] && row.field(field) == Field.PRESENT && !row.sameText(field, old)) {
        return true;
      }
    }
    return false;
  }

  /** The row that has a field's value: the new one, or the old one if only it was sent. */
  private static @Nullable Row holder(int field, Row row, @Nullable Row old) {
    if (field == ABSENT) {
      return null;
    }
    return switch (row.field(field)) {
      case PRESENT -> row;
      case NULL -> null;
      case UNSENT -> old != null && old.field(field) == Field.PRESENT ? old : null;
    };
  }

  private void begin(char operation) {
    switch (operation) {
      case 'I' -> open.inserts++;
      case 'D' -> open.deletes++;
      case 'T' -> open.truncates++;
      default -> open.updates++;
    }
    text.number(counter.transaction);
    text.symbol('\t');
    text.number(++counter.sequence);
    text.symbol('\t');
    text.symbol(operation);
    text.symbol('\t');
  }

  private void unsent(Route route, Row row, @Nullable Row old) {
    boolean any = false;
    for (int column = 0; column < inIdentity.length; column++) {
      int field = route.fields()[column];
      if (field == ABSENT
          || (row.field(field) == Field.UNSENT && holder(field, row, old) == null)) {
        text.symbol(any ? ',' : '{');
        text.number(column);
        any = true;
      }
    }
    if (any) {
      text.symbol('}');
      open.unsent = true;
    } else {
      text.nothing();
    }
  }

  private void values(Route route, Row row, @Nullable Row old) {
    for (int field : route.fields()) {
      value(holder(field, row, old), field);
    }
    end(route);
  }

  private void identity(Route route, Row old) {
    for (int column = 0; column < inIdentity.length; column++) {
      value(inIdentity[column] || column == version ? old : null, route.fields()[column]);
    }
    end(route);
  }

  private void value(@Nullable Row holder, int field) {
    text.symbol('\t');
    if (holder == null) {
      text.nothing();
    } else {
      holder.write(field, text);
    }
  }

  private void end(Route route) {
    if (capture.table().inParts()) {
      text.symbol('\t');
      text.number(route.part());
    }
    text.symbol('\n');
  }
}

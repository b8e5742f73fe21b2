package dev.starfeed.staging.source;

import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.source.Capture;
import dev.starfeed.ddl.source.ReferentialAction;
import dev.starfeed.ddl.source.SourceExtension;
import dev.starfeed.ddl.source.SourceTable;
import dev.starfeed.ddl.source.TableName;
import dev.starfeed.staging.change.Position;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A system that Starfeed reads. What a user can fix, and every outage, is thrown as a {@code
 * ProblemException}. A source is used from one thread, apart from {@link #barrier}, {@link
 * #retainedBytes} and {@link #cancel}.
 */
public interface Source extends AutoCloseable {
  /** Every relation that a {@code select} might name, including those that cannot be read. */
  List<Listed> relations();

  /**
   * A relation's name.
   *
   * @param visible whether its bare name finds it at the source
   * @param unreadableKind what it is, such as "view", if it is no table that can be captured
   * @param bySearchPath whether the source's search path decides if it is visible. Elsewhere the
   *     pipeline file does, by the database that it connects to
   */
  record Listed(
      TableName name, boolean visible, @Nullable String unreadableKind, boolean bySearchPath) {
    public Listed(TableName name, boolean visible, @Nullable String unreadableKind) {
      this(name, visible, unreadableKind, false);
    }
  }

  /** Describes tables as they are now, all at one moment. One that is gone is left out. */
  List<SourceTable> describe(Collection<TableName> tables);

  /** The PostgreSQL extensions that a select over this source may use. */
  default List<SourceExtension> extensions() {
    return List.of();
  }

  /**
   * The names of the collations by which MySQL or MariaDB compares a table's texts, by column.
   * Other sources give a collation as part of the column's type.
   */
  default Map<String, String> mysqlCollations(TableName table) {
    return Map.of();
  }

  /**
   * What foreign keys do to these columns or their rows that the log does not carry, as far as the
   * warehouse is to repeat it, by the table that is changed. That takes in the tables through which
   * such changes pass.
   */
  default Map<TableName, List<ReferentialAction>> unloggedActions(
      Map<TableName, Set<String>> read) {
    return Map.of();
  }

  /** Columns to capture though no model reads them, because the source looks at what is held. */
  default List<String> alwaysCaptured(TableName table) {
    return List.of();
  }

  /** Everything that stands in the way of capturing these tables. Changes nothing. */
  List<Problem> check(List<Capture> captures);

  /** The same once the subscription's name is known, and with it what is set up already. */
  default List<Problem> check(String subscription, List<Capture> captures) {
    return check(captures);
  }

  /** The same for a pipeline that reads no changes. */
  default List<Problem> checkSnapshot(List<Capture> captures) {
    return List.of();
  }

  /** What works but puts the source at risk, such as an uncapped slot. */
  List<Problem> warnings();

  /**
   * Has the source log the changes of these tables and no others, for the given subscription.
   * Describe them again afterwards: only then do their marks show a later edit of the publication.
   *
   * @param subscription the name of what the source keeps for this warehouse, such as a slot
   */
  void publish(String subscription, List<SourceTable> tables);

  /** Stops logging any table whose own writes that now makes fail, as when it has lost its key. */
  default void protect(String subscription) {}

  /**
   * Starts a subscription afresh, in place of any by that name, and returns the snapshot after
   * which its changes begin.
   */
  Snapshot subscribe(String subscription);

  /**
   * Like {@link #subscribe}, but as far back as the source's log goes, if it keeps its past. The
   * changes since then make a new star's history.
   */
  default Optional<Snapshot> subscribeFromStart(String subscription) {
    return Optional.empty();
  }

  /** A snapshot whose position lies among the changes of the existing subscription. */
  Snapshot snapshot(String subscription);

  /** The same where {@code mode: full} ends the subscription. No row is carried over into it. */
  default Snapshot lastSnapshot(String subscription) {
    return snapshot(subscription);
  }

  /** A snapshot for a pipeline that reads no changes. Its position means nothing. */
  Snapshot snapshot();

  /** Why the changes after this position can no longer all be had, if that is so. */
  Optional<Problem> lost(String subscription, Position position);

  /** What the source shows of who else uses a subscription. */
  enum Use {
    /** Reading takes nothing away, so any number of warehouses may do it. */
    SHAREABLE,
    /** It serves one warehouse, and none has taken it past the position. */
    NOT_AHEAD,
    /** It has been taken past the position. */
    AHEAD,
    /** Another warehouse is being loaded from it at this moment. */
    READ_BY_ANOTHER
  }

  /**
   * Changes nothing.
   *
   * @param position how far this warehouse has loaded the subscription, if at all
   */
  default Use use(String subscription, @Nullable Position position) {
    return Use.SHAREABLE;
  }

  /**
   * The captured tables whose rows have changed in ways that the log does not carry, or whose
   * changes were not all logged. They must be copied again.
   */
  Set<TableName> stale(String subscription, List<Capture> captures);

  /**
   * A cheap value that differs whenever {@link #describe} or {@link #stale} might answer
   * differently for these tables.
   */
  String catalogVersion(String subscription, List<Capture> captures);

  /**
   * Commits an empty transaction that the changes will show, and returns a position before it but
   * after all that had committed when the call began.
   */
  Position barrier();

  /** Is called every few seconds while changes are followed, so that a quiet source moves on. */
  default void heartbeat() {
    barrier();
  }

  /**
   * Starts to read the transactions after a position, in commit order, on a thread of its own.
   *
   * @param through where to end, or null to go on until closed
   * @param lastTransaction the number after which the transactions are numbered
   */
  ChangeStream changes(
      String subscription,
      List<Capture> captures,
      Position after,
      @Nullable Position through,
      long lastTransaction);

  /** How much log the source keeps for the subscription. */
  OptionalLong retainedBytes(String subscription);

  /** Removes all that the source keeps for the subscription. */
  void unsubscribe(String subscription);

  /** Makes the call that another thread is waiting in fail soon. */
  void cancel();

  @Override
  void close();
}

package dev.starfeed.loader.warehouse;

import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.problem.Problem;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a warehouse offers beside the loading. Any thread may use it.
 *
 * <p>Where a method takes {@code side}, that gives a session of the caller's, connected on demand.
 */
public interface Oversight {
  /** {@code writer} is the session through which this process writes or would, if it has one. */
  Board board(Supplier<Session> side, @Nullable Session writer);

  /** A new session, which the caller closes. */
  UserSession openForUser();

  /** What the server, its settings and the user's privileges lack. Looking changes nothing. */
  List<Problem> problems(Supplier<Session> side);

  /** At a cost that hardly grows with the table. Empty if the table is not there. */
  Optional<Size> size(Session side, Target target);

  /** For how long a daemon shows the same figures rather than ask for them again. */
  Duration figuresLast();
}

package dev.starfeed.loader.postgres;

import dev.starfeed.ddl.model.Engine;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.loader.config.PipelineFile;
import dev.starfeed.loader.warehouse.Board;
import dev.starfeed.loader.warehouse.Oversight;
import dev.starfeed.loader.warehouse.Session;
import dev.starfeed.loader.warehouse.Size;
import dev.starfeed.loader.warehouse.UserSession;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Does all its work in the caller's session, apart from a user's own SQL. */
record PostgresOversight(PostgresWarehouse warehouse, PipelineFile file) implements Oversight {
  @Override
  public Board board(Supplier<Session> side, @Nullable Session writer) {
    return new PostgresBoard(
        side.get().state(), writer == null ? 0 : PostgresSession.of(writer).backend());
  }

  @Override
  public UserSession openForUser() {
    return new PostgresUserSession(
        warehouse.connect(),
        new Layout(Engine.POSTGRES, file.warehouse().schema()),
        file.timezone().getId());
  }

  @Override
  public List<Problem> problems(Supplier<Session> side) {
    return new WarehouseChecks(side.get().state(), file.warehouse().where()).problems();
  }

  @Override
  public Optional<Size> size(Session side, Target target) {
    return new Counter(side.state()).count(target);
  }

  @Override
  public Duration figuresLast() {
    return Duration.ofMillis(500);
  }
}

package dev.starfeed.loader.export;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import dev.starfeed.ddl.model.Target;
import dev.starfeed.ddl.plan.Layout;
import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.problem.ProblemException;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.loader.config.ExportSpec;
import dev.starfeed.loader.config.Output;
import dev.starfeed.loader.config.PipelineFile;
import dev.starfeed.loader.engine.Pipeline;
import dev.starfeed.loader.engine.SideSession;
import dev.starfeed.loader.print.Words;
import dev.starfeed.loader.warehouse.State;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs exports on the warehouse, beside the loading and without a turn as the writer. */
public final class Exporter {
  private static final Logger LOG = LoggerFactory.getLogger(Exporter.class);

  private record Job(String query, Output output) {}

  private final Pipeline pipeline;
  private final PipelineFile file;
  private volatile @Nullable Connection connection;
  private volatile boolean stopped;

  public Exporter(Pipeline pipeline, PipelineFile file) {
    this.pipeline = pipeline;
    this.file = file;
  }

  /** Writes them all as of one moment. One that fails does not keep the others from it. */
  public void write(List<ExportSpec> exports) {
    throwIfAny(attempt(exports));
  }

  public void write(String query, Output output) {
    throwIfAny(run(List.of(new Job(query, output))));
  }

  /** As {@link #write(List)}, but returns the problems of the outputs that were not written. */
  public ListMultimap<Output, Problem> attempt(List<ExportSpec> exports) {
    return exports.isEmpty()
        ? ImmutableListMultimap.of()
        : run(exports.stream().map(export -> new Job(query(export), export.output())).toList());
  }

  private static void throwIfAny(ListMultimap<Output, Problem> problems) {
    ProblemException.throwIfAny(problems.values().stream().distinct().toList());
  }

  /** A table goes in the order of its key, so that equal rows give an equal file. */
  private String query(ExportSpec export) {
    if (export.select() != null) {
      return export.select();
    }
    String table = requireNonNull(export.table());
    List<String> key;
    try (SideSession side = new SideSession(pipeline)) {
      key =
          side.get(State::star)
              .flatMap(star -> star.target(table))
              .map(Exporter::order)
              .orElse(List.of());
    }
    return Sql.of(
            "SELECT * FROM ${table}${order}",
            new Layout(file.warehouse().engine(), file.warehouse().schema()).target(table),
            Sql.of(" ORDER BY ${key}", Sql.names(key)).when(!key.isEmpty()))
        .text();
  }

  private static List<String> order(Target target) {
    return target.dimension() ? List.of(target.surrogateKey()) : target.key();
  }

  private ListMultimap<Output, Problem> run(List<Job> jobs) {
    ListMultimap<Output, Problem> problems = LinkedListMultimap.create();
    try (Connection session = pipeline.connect()) {
      connection = session;
      UserSession.prepare(session, file);
      session.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      session.setReadOnly(true);
      for (Job job : jobs) {
        if (stopped) {
          throw new CancellationException();
        }
        Savepoint before = session.setSavepoint();
        try {
          run(session, job);
        } catch (ProblemException e) {
          problems.putAll(job.output(), e.problems());
          session.rollback(before);
        }
      }
    } catch (SQLException e) {
      for (Job job : jobs) {
        problems.putAll(job.output(), QueryFailure.explain(e, "the warehouse").problems());
      }
    }
    return problems;
  }

  private static void run(Connection session, Job job) {
    Output output = job.output();
    try (Statement statement = UserSession.statement(session);
        ResultSet rows = statement.executeQuery(job.query())) {
      if (rows.getMetaData().getColumnCount() == 0) {
        throw Problem.setup("The query has no columns", output.where(), "Select some").exception();
      }
      LOG.info("Wrote {} to {}", Words.count(new Export(output).write(rows), "row"), output.path());
    } catch (SQLException e) {
      throw QueryFailure.explain(e, output.where());
    }
  }

  /** Makes what another thread is writing fail soon, and leave its file as it was. */
  public void stop() {
    stopped = true;
    Connection open = connection;
    try {
      if (open != null && !open.isClosed()) {
        open.unwrap(PGConnection.class).cancelQuery();
        open.abort(Runnable::run);
      }
    } catch (SQLException e) {
      LOG.debug("Cannot cancel the export", e);
    }
  }
}

package dev.starfeed.loader.cli;

import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.sql.Sql;
import dev.starfeed.loader.config.PipelineFile;
import dev.starfeed.loader.engine.Pipeline;
import dev.starfeed.loader.print.Results;
import dev.starfeed.loader.print.Words;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "sql",
    description = "Run a query on the warehouse, in its schema and the pipeline's time zone.",
    footerHeading = Starfeed.EXAMPLES,
    footer = {
      "  starfeed sql \"SELECT * FROM dim_customer WHERE is_current LIMIT 5\"",
      "  starfeed sql --json \"TABLE fact_sales\" > sales.json"
    })
final class SqlCommand extends PipelineCommand {
  private static final Logger LOG = LoggerFactory.getLogger(SqlCommand.class);
  private static final int FETCH_ROWS = 2000;
  private static final String NOT_IN_A_TRANSACTION = "25001";

  @Parameters(paramLabel = "QUERY", description = "One statement, or several that commit together.")
  private String query;

  @Option(names = "--json", description = "Print the rows as a JSON array.")
  private boolean json;

  @Override
  int run(Pipeline pipeline, PipelineFile file, Shell shell) {
    try (Connection connection = pipeline.connect();
        Statement statement = connection.createStatement()) {
      shell.stop().whenRequested(() -> cancel(statement));
      statement.setEscapeProcessing(false);
      statement.execute(
          Sql.of(
                  "SET search_path = ${schema}, public; SET TimeZone = ${zone}",
                  Sql.name(file.warehouse().schema()),
                  Sql.literal(file.timezone().getId()))
              .text());
      // The driver streams rows only inside a transaction.
      connection.setAutoCommit(false);
      statement.setFetchSize(FETCH_ROWS);
      try {
        print(statement, shell.out());
        connection.commit();
      } catch (SQLException e) {
        if (!NOT_IN_A_TRANSACTION.equals(e.getSQLState())) {
          throw e;
        }
        // Such as VACUUM.
        connection.rollback();
        connection.setAutoCommit(true);
        print(statement, shell.out());
      }
      return Exit.DONE;
    } catch (SQLException e) {
      throw problem(e).exception(e);
    }
  }

  private void print(Statement statement, PrintWriter out) throws SQLException {
    for (boolean rows = statement.execute(query);
        rows || statement.getLargeUpdateCount() >= 0;
        rows = statement.getMoreResults()) {
      if (!rows) {
        LOG.info("Done: {} changed", Words.count(statement.getLargeUpdateCount(), "row"));
      } else if (json) {
        new Results(statement.getResultSet(), out).printJson();
      } else {
        out.println(
            "("
                + Words.count(new Results(statement.getResultSet(), out).printTable(), "row")
                + ")");
      }
    }
  }

  private static void cancel(Statement statement) {
    try {
      statement.cancel();
    } catch (SQLException e) {
      LOG.debug("Cannot cancel the query", e);
    }
  }

  private static Problem problem(SQLException failure) {
    ServerErrorMessage error =
        failure instanceof PSQLException server ? server.getServerErrorMessage() : null;
    if (error == null) {
      return Problem.outage(
          "The query failed: " + failure.getMessage(),
          "the warehouse",
          "Check the warehouse, and run the query again");
    }
    return new Problem(
        String.valueOf(error.getSQLState()).startsWith("42")
            ? Problem.Kind.SETUP
            : Problem.Kind.STOPPED,
        "The query failed: " + error.getMessage(),
        error.getPosition() > 0 ? "the query, character " + error.getPosition() : "the query",
        Objects.requireNonNullElse(error.getHint(), "Correct the query"));
  }
}

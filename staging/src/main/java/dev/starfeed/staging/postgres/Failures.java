package dev.starfeed.staging.postgres;

import com.google.common.base.Throwables;
import dev.starfeed.ddl.problem.Problem;
import java.net.UnknownHostException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import javax.net.ssl.SSLHandshakeException;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Sorts a server's errors into those that pass, those of the set-up, and the rest. */
final class Failures {
  private Failures() {}

  static Problem explain(SQLException failure, String server, String where) {
    String state = Objects.requireNonNullElse(failure.getSQLState(), "");
    String said = message(failure, state);
    String refused = "Cannot log in to " + server + ": " + said;
    if (state.equals("28P01") || (state.equals("08004") && said.contains("password"))) {
      return Problem.setup(refused, where, "Correct the user or the password in the URL");
    }
    if (state.startsWith("28")) {
      return Problem.setup(
          refused, where, "Correct the user in the URL, or let it log in from here in pg_hba.conf");
    }
    if (state.equals("3D000")) {
      return Problem.setup(refused, where, "Correct the database in the URL, or create it");
    }
    if (state.equals("08004") || causedBy(failure, SSLHandshakeException.class)) {
      return Problem.setup(
          refused, where, "Make the URL's sslmode and certificates agree with the server");
    }
    if (state.equals("42501")) {
      return Problem.setup(
          "A privilege is missing on " + server + ": " + said,
          where,
          "Grant it to the user in the URL; `starfeed check` lists what a source needs");
    }
    if (causedBy(failure, UnknownHostException.class)) {
      return Problem.outage(
          "Cannot reach " + server + ": its host is unknown", where, "Check the host in the URL");
    }
    if (state.startsWith("08") || state.startsWith("57P0") || state.equals("25006")) {
      return Problem.outage(
          "Cannot reach " + server + ": " + said,
          where,
          "Check that the server is up and takes writes, and the host and port in the URL");
    }
    if (state.startsWith("53")) {
      return Problem.outage(
          server + " has run short: " + said,
          where,
          "Free the server's disk, memory or connections, as its message says");
    }
    if (state.startsWith("40") || Set.of("55P03", "55006", "57014").contains(state)) {
      return Problem.outage(
          "Other work on " + server + " got in the way: " + said,
          where,
          "Try again; if it lasts, look in pg_stat_activity for a long transaction");
    }
    return Problem.stopped(
        server + " reported an error: " + said + (state.isEmpty() ? "" : " (" + state + ")"),
        where,
        "The server's log has the statement and the details");
  }

  private static String message(SQLException failure, String state) {
    ServerErrorMessage report =
        failure instanceof PSQLException fromDriver ? fromDriver.getServerErrorMessage() : null;
    String text = String.valueOf(report == null ? failure.getMessage() : report.getMessage());
    // Errors about data quote the value.
    return state.startsWith("22") ? text.replaceAll("(?s)\".*\"", "\"...\"") : text;
  }

  private static boolean causedBy(Throwable failure, Class<? extends Throwable> kind) {
    return Throwables.getCausalChain(failure).stream().anyMatch(kind::isInstance);
  }
}

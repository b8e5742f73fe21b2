package dev.starfeed.staging.mysql.server;

import com.google.common.base.Throwables;
import dev.starfeed.ddl.problem.Problem;
import java.io.EOFException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import javax.net.ssl.SSLHandshakeException;

/** Sorts a server's errors into those that pass, those of the set-up, and the rest. */
final class Failures {
  private static final Set<Integer> LOGIN_REFUSED = Set.of(1045, 1130, 1698, 1820, 3118, 4151);
  private static final Set<Integer> NO_DATABASE = Set.of(1044, 1049);
  private static final Set<Integer> NO_PRIVILEGE = Set.of(1142, 1143, 1227);
  private static final int TLS_REQUIRED = 3159;
  private static final Set<Integer> RUN_SHORT = Set.of(1021, 1037, 1040, 1041, 1203, 1226);

  /** A lock that was not had, a query that was killed, a table altered or dropped meanwhile. */
  private static final Set<Integer> DISTURBED = Set.of(1054, 1146, 1205, 1213, 1317, 1412, 1927);

  /** The server will not send its binlog on. The next start finds out whether that lasts. */
  private static final Set<Integer> BINLOG_CUT = Set.of(1236, 4052);

  private Failures() {}

  static Problem explain(SQLException failure, String server, String where) {
    int code = failure.getErrorCode();
    String state = Objects.requireNonNullElse(failure.getSQLState(), "");
    String said = String.valueOf(failure.getMessage()).replaceFirst("^\\(conn=-?\\d+\\) ", "");
    String refused = "Cannot log in to " + server + ": " + said;
    if (said.contains("identity was not confirmed")) {
      return Problem.setup(
          refused, where, "Name the host in the URL as its certificate does, not by its address");
    }
    if (causedBy(failure, SSLHandshakeException.class) && isCut(failure)) {
      return Problem.outage(
          "Cannot reach " + server + ": " + said,
          where,
          "Check that the server is up. If its TLS is too old for Java, add sslMode=disable to the"
              + " URL");
    }
    if (code == TLS_REQUIRED
        || said.contains("RSA public key")
        || lacksTls(failure)
        || said.contains("Self signed certificates")
        || causedBy(failure, SSLHandshakeException.class)
        || causedBy(failure, GeneralSecurityException.class)) {
      return Problem.setup(
          refused,
          where,
          "Make the URL's sslMode (disable, trust, verify-ca or verify-full) and trustStore agree"
              + " with the server");
    }
    if (LOGIN_REFUSED.contains(code) || state.startsWith("28")) {
      return Problem.setup(
          refused,
          where,
          "Correct the user or the password in the URL, and see that the user may log in from"
              + " here");
    }
    if (NO_DATABASE.contains(code)) {
      return Problem.setup(
          refused, where, "Correct the database in the URL, or grant the user SELECT on it");
    }
    if (NO_PRIVILEGE.contains(code)) {
      return Problem.setup(
          "A privilege is missing on " + server + ": " + said,
          where,
          "Grant it to the user in the URL; `starfeed check` lists what a source needs");
    }
    if (causedBy(failure, UnknownHostException.class)) {
      return Problem.outage(
          "Cannot reach " + server + ": its host is unknown", where, "Check the host in the URL");
    }
    if (RUN_SHORT.contains(code)) {
      return Problem.outage(
          server + " has run short: " + said,
          where,
          "Free the server's disk, memory or connections, as its message says");
    }
    if (state.startsWith("08") || BINLOG_CUT.contains(code)) {
      return Problem.outage(
          "Cannot reach " + server + ": " + said,
          where,
          "Check that the server is up, and the host and port in the URL");
    }
    if (DISTURBED.contains(code)) {
      return Problem.outage(
          "Other work on " + server + " got in the way: " + said,
          where,
          "Try again; if it lasts, look in SHOW PROCESSLIST for a long transaction or a migration");
    }
    return Problem.stopped(
        server + " reported an error: " + said + (code > 0 ? " (" + code + ")" : ""),
        where,
        "The server's error log may have the details");
  }

  private static boolean isCut(SQLException failure) {
    return causedBy(failure, EOFException.class)
        || causedBy(failure, SocketException.class)
        || causedBy(failure, SocketTimeoutException.class);
  }

  static boolean lacksTls(SQLException failure) {
    return String.valueOf(failure.getMessage()).contains("ssl not enabled");
  }

  private static boolean causedBy(Throwable failure, Class<? extends Throwable> kind) {
    return Throwables.getCausalChain(failure).stream().anyMatch(kind::isInstance);
  }
}

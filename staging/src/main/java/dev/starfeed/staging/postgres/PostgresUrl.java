package dev.starfeed.staging.postgres;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.problem.ProblemException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.PGProperty;

/** A PostgreSQL database and how to log in to it. It never shows its password. */
public final class PostgresUrl {
  /** Makes values read and print the same on every server, and lifts limits meant for others. */
  static final String PIN_SESSION =
      """
      SET TimeZone = 'UTC'; SET DateStyle = 'ISO, MDY'; SET IntervalStyle = 'postgres'; \
      SET extra_float_digits = 3; SET bytea_output = 'hex'; SET lc_monetary = 'C'; \
      SET standard_conforming_strings = on; SET array_nulls = on; SET xmloption = content; \
      SET statement_timeout = 0; SET lock_timeout = 0; \
      SET idle_in_transaction_session_timeout = 0; \
      SET default_transaction_isolation = 'read committed'; \
      SELECT pg_catalog.set_config(name, '0', false) FROM pg_catalog.pg_settings \
      WHERE name IN ('idle_session_timeout', 'transaction_timeout')\
      """;

  // The login runs to the last @ before the path, so that a password may hold a bare one.
  private static final Pattern FORM =
      Pattern.compile(
          "(?:jdbc:)?postgres(?:ql)?://(?:(?<user>[^:/?]*)(?::(?<password>[^/]*))?@)?"
              + "(?<hosts>[^/?@]*)(?:/(?<database>[^?@]*))?(?:\\?(?<query>.*))?");
  private static final Pattern HOST =
      Pattern.compile("(?:\\[[\\w:.%]+]|[\\w.-]+)(?::(?<port>\\d{1,5}))?");
  private static final Map<String, String> LIBPQ_NAMES =
      Map.of(
          "application_name", "ApplicationName",
          "connect_timeout", "connectTimeout",
          "channel_binding", "channelBinding",
          "gssencmode", "gssEncMode",
          "sslnegotiation", "sslNegotiation");

  private final String hosts;
  private final String database;
  private final Map<String, String> settings;
  private final String where;

  private PostgresUrl(String hosts, String database, Map<String, String> settings, String where) {
    this.hosts = hosts;
    this.database = database;
    this.settings = Map.copyOf(settings);
    this.where = where;
  }

  /**
   * Reads a URL as psql or the JDBC driver would take it.
   *
   * @param where the place in the pipeline file, for messages
   */
  public static PostgresUrl parse(String url, String where) {
    Matcher form =
        FORM.matcher(url.strip().replaceFirst("^jdbc:postgresql:(?!//)/?", "postgresql:///"));
    if (!form.matches()) {
      throw malformed("it does not have the form of one", where);
    }
    Map<String, String> settings = new HashMap<>();
    for (String part : List.of("user", "password")) {
      if (form.group(part) != null && !form.group(part).isEmpty()) {
        settings.put(part, decode(form.group(part), where));
      }
    }
    String query = Objects.requireNonNullElse(form.group("query"), "");
    // Only the JDBC driver reads a plus sign as a space.
    query = url.strip().startsWith("jdbc:") ? query.replace("+", "%20") : query;
    for (String pair : Splitter.on('&').omitEmptyStrings().split(query)) {
      List<String> sides = Splitter.on('=').limit(2).splitToList(pair);
      settings.put(
          LIBPQ_NAMES.getOrDefault(sides.get(0), sides.get(0)),
          sides.size() == 2 ? decode(sides.get(1), where) : "");
    }
    settings.putIfAbsent("user", System.getProperty("user.name"));
    String hosts = form.group("hosts").isEmpty() ? "localhost" : form.group("hosts");
    for (String host : Splitter.on(',').split(hosts)) {
      Matcher parts = HOST.matcher(host);
      if (!parts.matches() || !isPort(parts.group("port"))) {
        throw malformed("its host or port cannot be read", where);
      }
    }
    String database = decode(Objects.requireNonNullElse(form.group("database"), ""), where);
    return new PostgresUrl(
        hosts,
        database.isEmpty() ? requireNonNull(settings.get("user")) : database,
        settings,
        where);
  }

  /** Opens a session in auto-commit mode whose text forms of values are the same everywhere. */
  public Connection connect() {
    return connect(properties());
  }

  private Connection connect(Properties properties) {
    try {
      Connection connection = new Driver().connect(jdbcUrl(), properties);
      if (connection == null) {
        throw malformed("the driver does not accept it", where);
      }
      try (Statement statement = connection.createStatement()) {
        statement.execute(PIN_SESSION);
      } catch (SQLException e) {
        connection.close();
        throw e;
      }
      return connection;
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  /** Opens a session that can create and read logical replication slots. */
  Connection connectForReplication() {
    Properties properties = properties();
    PGProperty.REPLICATION.set(properties, "database");
    PGProperty.PREFER_QUERY_MODE.set(properties, "simple");
    return connect(properties);
  }

  /** Says what a failure on one of this database's connections means to a user. */
  public ProblemException explain(SQLException failure) {
    return Failures.explain(failure, toString(), where).exception(failure);
  }

  public String database() {
    return database;
  }

  /** With their ports, and commas between. */
  public String hosts() {
    return hosts;
  }

  /**
   * The same login at a primary among other hosts. They may be somebody else's by now, so the
   * password is never sent as it is.
   */
  public PostgresUrl primaryAt(String otherHosts) {
    Map<String, String> wary = new HashMap<>(settings);
    wary.put(PGProperty.TARGET_SERVER_TYPE.getName(), "primary");
    wary.putIfAbsent(PGProperty.REQUIRE_AUTH.getName(), "!password");
    return new PostgresUrl(otherHosts, database, wary, where);
  }

  String jdbcUrl() {
    return "jdbc:postgresql://" + hosts + "/" + URLEncoder.encode(database, StandardCharsets.UTF_8);
  }

  /** The driver's settings, the password among them. */
  Properties properties() {
    Properties properties = new Properties();
    PGProperty.APPLICATION_NAME.set(properties, "starfeed");
    PGProperty.CONNECT_TIMEOUT.set(properties, 10);
    PGProperty.LOGIN_TIMEOUT.set(properties, 30);
    PGProperty.TCP_KEEP_ALIVE.set(properties, true);
    PGProperty.SOCKET_FACTORY.set(properties, Sockets.class.getName());
    PGProperty.ASSUME_MIN_SERVER_VERSION.set(properties, "10");
    properties.putAll(settings);
    // The server's details quote rows, and the driver would put them in its messages.
    PGProperty.LOG_SERVER_ERROR_DETAIL.set(properties, false);
    return properties;
  }

  @Override
  public String toString() {
    return "postgresql://" + settings.get("user") + "@" + hosts + "/" + database;
  }

  private static boolean isPort(@Nullable String digits) {
    return digits == null || (Integer.parseInt(digits) > 0 && Integer.parseInt(digits) < 65_536);
  }

  private static String decode(String text, String where) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), StandardCharsets.UTF_8);
    } catch (IllegalArgumentException e) {
      // The cause is left out, as it quotes the text.
      throw malformed("a % in it is not followed by two hexadecimal digits", where);
    }
  }

  private static ProblemException malformed(String why, String where) {
    return Problem.setup(
            "This is not a PostgreSQL URL: " + why,
            where,
            "Write it as postgresql://user:password@host:5432/database. In a password, write"
                + " % as %25, / as %2F, ? as %3F and @ as %40")
        .exception();
  }
}

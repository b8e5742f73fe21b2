package dev.starfeed.ddl.query;

import static java.util.Objects.requireNonNull;

/** Says why the rows that a change can reach are not to be worked out, so that all are computed. */
public final class UnboundedQuery extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public UnboundedQuery(String reason) {
    super(reason, null, false, false);
  }

  /** For text that the reader did not foresee, as a newer PostgreSQL may print. */
  public static UnboundedQuery unfamiliar() {
    return new UnboundedQuery("it has syntax that Starfeed does not follow");
  }

  public String reason() {
    return requireNonNull(getMessage());
  }
}

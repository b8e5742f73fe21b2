package dev.starfeed.ddl.query;

/** Says why the rows that a change can reach are not to be worked out, so that all are computed. */
public final class UnboundedQuery extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public UnboundedQuery(String reason) {
    super(reason, null, false, false);
  }
}

package dev.starfeed.ddl.problem;

import java.util.List;

/** Something a user must know or fix. It never holds a password or the contents of a row. */
public record Problem(Kind kind, String what, String where, String remedy) {
  /** Decides the exit status, and whether a daemon tries again by itself. */
  public enum Kind {
    /** A wrong call, file or set-up. */
    SETUP,
    /** Loading cannot go on until someone acts, as after a lost slot. */
    STOPPED,
    /** A server is out of reach for now. */
    OUTAGE
  }

  public static Problem setup(String what, String where, String remedy) {
    return new Problem(Kind.SETUP, what, where, remedy);
  }

  public static Problem stopped(String what, String where, String remedy) {
    return new Problem(Kind.STOPPED, what, where, remedy);
  }

  public static Problem outage(String what, String where, String remedy) {
    return new Problem(Kind.OUTAGE, what, where, remedy);
  }

  public ProblemException exception() {
    return new ProblemException(List.of(this), null);
  }

  public ProblemException exception(Throwable cause) {
    return new ProblemException(List.of(this), cause);
  }

  @Override
  public String toString() {
    return what + "\n  where: " + where + "\n  to do: " + remedy;
  }
}

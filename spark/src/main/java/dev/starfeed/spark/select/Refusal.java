package dev.starfeed.spark.select;

import dev.starfeed.ddl.problem.Problem;
import dev.starfeed.ddl.problem.ProblemException;

/** Why a select is not taken. It becomes a problem where the select's place is known. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String what;
  private final String remedy;

  Refusal(String what, String remedy) {
    super(what, null, false, false);
    this.what = what;
    this.remedy = remedy;
  }

  static Refusal mistake(String what, String remedy) {
    return new Refusal("The select does not work: " + what, remedy);
  }

  static Refusal unfollowed(String syntax, String remedy) {
    return new Refusal("The select has " + syntax + ", which Starfeed does not follow", remedy);
  }

  ProblemException at(String where) {
    return Problem.setup(what, where, remedy).exception();
  }
}

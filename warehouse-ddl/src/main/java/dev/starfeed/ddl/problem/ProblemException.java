package dev.starfeed.ddl.problem;

import static java.util.stream.Collectors.joining;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Carries one or more problems to the user, who sees them without a stack trace. */
public final class ProblemException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient List<Problem> problems;

  ProblemException(List<Problem> problems, @Nullable Throwable cause) {
    super(problems.stream().map(Problem::toString).collect(joining("\n")), cause);
    this.problems = List.copyOf(problems);
  }

  public static void throwIfAny(List<Problem> problems) {
    if (!problems.isEmpty()) {
      throw new ProblemException(problems, null);
    }
  }

  public List<Problem> problems() {
    return problems;
  }

  public Problem.Kind kind() {
    return problems.get(0).kind();
  }

  /** Runs a step, and adds its mistakes of set-up to a list, so that all are reported at once. */
  public static void collect(List<Problem> mistakes, Runnable step) {
    try {
      step.run();
    } catch (ProblemException e) {
      if (e.kind() != Problem.Kind.SETUP) {
        throw e;
      }
      mistakes.addAll(e.problems());
    }
  }
}

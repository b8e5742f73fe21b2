package dev.starfeed.it.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A command that has been started. */
public abstract class Running {
  private final Set<String> passwords;

  Running(Set<String> passwords) {
    this.passwords = passwords;
  }

  /** Standard output so far. */
  public abstract String out();

  /** Standard error so far. */
  public abstract String err();

  abstract CompletableFuture<Integer> status();

  abstract void requestStop();

  public boolean isAlive() {
    return !status().isDone();
  }

  /** Waits until the command has printed this, on either stream. */
  public void awaitPrinted(String text) {
    Await.until(() -> assertThat(out() + err()).contains(text));
  }

  /** Does what SIGTERM does, and waits for the end. */
  public Outcome stop() {
    if (isAlive()) {
      requestStop();
    }
    return await();
  }

  /** Waits for the end. No command, in any test, may print a password. */
  public Outcome await() {
    Integer status = status().copy().completeOnTimeout(null, 5, TimeUnit.MINUTES).join();
    assertThat(status).as("the exit status after five minutes of:%n%s", err()).isNotNull();
    Outcome outcome = new Outcome(status, out(), err());
    assertThat(outcome.printed()).doesNotContain(passwords);
    return outcome;
  }
}

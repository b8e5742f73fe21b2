package dev.starfeed.it.rig;

import static org.assertj.core.api.Assertions.assertThat;

/** How a command ended. */
public record Outcome(int status, String out, String err) {
  public String printed() {
    return out + err;
  }

  public Outcome exits(int wanted) {
    assertThat(status).as("the exit status, after:%n%s", printed()).isEqualTo(wanted);
    return this;
  }

  public Outcome succeeds() {
    return exits(0);
  }
}

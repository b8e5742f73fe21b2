package dev.starfeed.it.benchmark;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * A JVM that takes orders and answers with samples, each a line of JSON. It starts at the first
 * order, and again after one that it did not survive.
 */
final class Worker implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final String name;
  private final List<String> command = new ArrayList<>();
  private final Duration patience;
  private Process process;

  Worker(String name, List<String> javaArguments, Duration patience) {
    this.name = name;
    this.patience = patience;
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-XX:+ExitOnOutOfMemoryError");

    command.addAll(javaArguments);
  }

  Sample ask(Object order) {
    try {
      if (process == null || !process.isAlive()) {
        process =
            new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
      }
      Process asked = process;
      asked.outputWriter(StandardCharsets.UTF_8).write(JSON.writeValueAsString(order) + "\n");
      asked.outputWriter(StandardCharsets.UTF_8).flush();
      CompletableFuture<Void> deadline =
          CompletableFuture.runAsync(
              asked::destroyForcibly,
              CompletableFuture.delayedExecutor(patience.toSeconds(), TimeUnit.SECONDS));
      BufferedReader lines = asked.inputReader(StandardCharsets.UTF_8);
      String answer;
      // The JVM's own messages, such as a profiler's, come on the same stream.
      while ((answer = lines.readLine()) != null && !answer.startsWith("{")) {
        System.err.println(answer);
      }
      deadline.cancel(false);
      if (answer == null) {
        throw new IllegalStateException(
            "%s failed, or took over %d s (exit status %d)"
                .formatted(name, patience.toSeconds(), asked.onExit().join().exitValue()));
      }
      return JSON.readValue(answer, Sample.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    if (process != null) {
      process.destroy();
      process.onExit().join();
    }
  }
}

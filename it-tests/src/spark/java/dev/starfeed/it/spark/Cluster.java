package dev.starfeed.it.spark;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.starfeed.it.rig.Outcome;
import dev.starfeed.it.rig.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A standalone master, two workers with an executor each, and a Connect server that is their
 * driver: six processes.
 */
final class Cluster implements AutoCloseable {
  private static final int EXECUTORS = 2;

  private final Path folder = Files.createTempDirectory("starfeed-cluster-");
  private final SparkProcess master;
  private final List<SparkProcess> workers = new ArrayList<>();
  private final SparkServer driver;

  Cluster() throws IOException {
    List<String> small = with(SparkServer.BRIEF, "-Xmx256m", "-Dspark.master.rest.enabled=false");
    int port = SparkProcess.freePort();
    String url = "spark://127.0.0.1:" + port;
    master =
        new SparkProcess(
            folder,
            small,
            "org.apache.spark.deploy.master.Master",
            "--host",
            "127.0.0.1",
            "--port",
            "" + port,
            "--webui-port",
            "0");
    master.awaitListening(port);
    for (int i = 1; i <= EXECUTORS; i++) {
      workers.add(
          new SparkProcess(
              folder.resolve("worker-" + i),
              small,
              "org.apache.spark.deploy.worker.Worker",
              "--host",
              "127.0.0.1",
              "--webui-port",
              "0",
              "--cores",
              "1",
              "--memory",
              "1g",
              url));
    }
    driver =
        new SparkServer(
            with(
                SparkServer.BRIEF,
                "-Dspark.master=" + url,
                "-Dspark.cores.max=" + EXECUTORS,
                "-Dspark.scheduler.minRegisteredResourcesRatio=1",
                "-Dspark.locality.wait=0",
                "-Dspark.executor.memory=1g",
                "-Dspark.executor.extraJavaOptions="
                    + String.join(" ", with(SparkServer.BRIEF, "-Dstarfeed.trap=" + folder))));
  }

  private static List<String> with(List<String> options, String... more) {
    return Stream.concat(options.stream(), Stream.of(more)).toList();
  }

  String url() {
    return driver.url();
  }

  private List<ProcessHandle> executors() {
    return workers.stream().flatMap(worker -> worker.children().stream()).toList();
  }

  /** Runs a command, and kills the executor that is writing the table's rows in its MERGE. */
  Outcome killAnExecutorDuringMerge(String table, Supplier<Running> command) throws IOException {
    Path sprung = folder.resolve("sprung");
    Files.writeString(folder.resolve("set"), "/" + table + "/data/");
    Running running = command.get();
    while (running.isAlive() && !Files.exists(sprung)) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(50));
    }
    assertThat(sprung).as("a MERGE into %s, in:%n%s", table, running.err()).exists();
    List<String> caught = Files.readAllLines(sprung);
    Files.delete(sprung);
    assertThat(caught.get(2)).startsWith("MERGE INTO").contains(table);
    assertThat(executors())
        .hasSize(EXECUTORS)
        .filteredOn(executor -> executor.pid() == Long.parseLong(caught.get(0)))
        .singleElement()
        .matches(ProcessHandle::destroyForcibly, "is killed");

    Outcome outcome = running.await();
    assertThat(driver.logged())
        .containsPattern("Lost task .*\\(TID " + caught.get(1) + "\\).*ExecutorLostFailure");
    return outcome;
  }

  @Override
  public void close() throws IOException {
    try (driver) {
      master.close();
      workers.forEach(SparkProcess::close);
    }
    MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
  }
}

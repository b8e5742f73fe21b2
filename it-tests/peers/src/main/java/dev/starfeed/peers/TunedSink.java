package dev.starfeed.peers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.runtime.isolation.PluginClassLoader;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;

/** One task of the sink. It writes each topic to the table of the topic's last name. */
final class TunedSink implements AutoCloseable {
  static final String BATCH = "8192";

  private static final ClassLoader PLUGIN = plugin(Path.of(System.getProperty("sink.folder")));

  private final SinkTask task;

  TunedSink(Map<String, String> settings) throws ReflectiveOperationException {
    Map<String, String> all = new HashMap<>();
    all.put("name", "sink");
    all.put("insert.mode", "upsert");
    all.put("primary.key.mode", "record_key");
    all.put("delete.enabled", "true");
    all.put("batch.size", BATCH);
    all.put("use.reduction.buffer", "true");
    all.put("connection.pool.min_size", "1");
    all.putAll(settings);
    task =
        PLUGIN
            .loadClass("io.debezium.connector.jdbc.JdbcSinkConnectorTask")
            .asSubclass(SinkTask.class)
            .getConstructor()
            .newInstance();
    inPlugin(() -> task.start(all));
  }

  private static ClassLoader plugin(Path folder) {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
      List<URL> jars = new ArrayList<>();
      for (Path file : files) {
        jars.add(file.toUri().toURL());
      }
      return new PluginClassLoader(
          folder.toUri().toURL(), jars.toArray(URL[]::new), ClassLoader.getSystemClassLoader());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void inPlugin(Runnable work) {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(PLUGIN);
    try {
      work.run();
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  static String table(String topic) {
    return topic.substring(topic.lastIndexOf('.') + 1);
  }

  /** Returns once they are committed. */
  void write(List<SinkRecord> records) {
    inPlugin(
        () -> {
          task.put(records);
          // The task throws a failure only at the next call.
          task.put(List.of());
        });
  }

  @Override
  public void close() {
    inPlugin(task::stop);
  }
}

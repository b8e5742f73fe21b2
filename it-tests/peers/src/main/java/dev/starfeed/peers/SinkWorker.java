package dev.starfeed.peers;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Takes the benchmark's orders and answers with their times, each a line of JSON. */
public final class SinkWorker {
  /**
   * One run.
   *
   * @param feed the settings of Debezium's connector, or of Kafka's consumer if there are topics
   * @param topics the offset at which each topic's backlog starts
   * @param sink the sink's settings, beyond its tuning
   * @param records how many the backlog has; with none, the connector only stores its position
   */
  record Order(
      Map<String, String> feed, Map<String, Long> topics, Map<String, String> sink, long records) {}

  private SinkWorker() {}

  public static void main(String[] arguments) throws Exception {
    PrintStream answers = System.out;
    System.setOut(System.err);
    // The binlog client logs each connection through it.
    Logger.getLogger("").setLevel(Level.SEVERE);
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, failure) -> {
              thread.getThreadGroup().uncaughtException(thread, failure);
              System.exit(1);
            });
    ObjectMapper json = new ObjectMapper();
    BufferedReader orders =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = orders.readLine()) != null; ) {
      Order order = json.readValue(line, Order.class);
      answers.println(
          json.writeValueAsString(
              Map.of("seconds", nanos(order) / 1e9, "count", order.records(), "phases", Map.of())));
    }
    System.exit(0);
  }

  private static long nanos(Order order) throws Exception {
    if (!order.topics().isEmpty()) {
      return TopicFeed.drain(order);
    }
    if (order.records() == 0) {
      EngineFeed.storePosition(order.feed());
      return 0;
    }
    return EngineFeed.drain(order);
  }
}

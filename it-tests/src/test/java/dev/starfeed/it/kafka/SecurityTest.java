package dev.starfeed.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Futures;
import dev.starfeed.it.daemon.Client;
import dev.starfeed.it.rig.LocalBroker;
import dev.starfeed.it.rig.Running;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class SecurityTest extends Loading {
  private static final String PASSWORD = "kafka-secret";
  private static final String LOGIN =
      "org.apache.kafka.common.security.plain.PlainLoginModule required";

  @Test
  void tlsAndSaslPassThroughPropertiesAndNoPasswordIsPrinted() {
    Path store = project.folder().resolve("broker.p12");
    project
        .fork(
            List.of(Path.of(System.getProperty("java.home"), "bin", "keytool").toString()),
            "-genkeypair",
            "-keyalg",
            "EC",
            "-dname",
            "CN=broker",
            "-ext",
            "san=ip:127.0.0.1",
            "-keystore",
            store.toString(),
            "-storepass",
            PASSWORD)
        .await()
        .succeeds();
    LocalBroker.Listener secure = LocalBroker.Listener.of("SASL_SSL");
    String settings =
        """
        sasl.enabled.mechanisms=PLAIN
        listener.name.second.plain.sasl.jaas.config=%s user_loader="%s";
        ssl.keystore.location=%s
        ssl.keystore.password=%2$s
        """
            .formatted(LOGIN, PASSWORD, store);
    try (LocalBroker broker = LocalBroker.start(secure, settings);
        KafkaProducer<byte[], byte[]> producer = broker.producer(Map.of())) {
      broker.createTopic("item", 1);
      Futures.getUnchecked(
          producer.send(
              new ProducerRecord<>(
                  "item", Topic.bytes("{'id':1}"), Topic.bytes(Topic.event("c", 1, "{'id':1}")))));
      project.pipeline(
          """
          sources:
            events:
              type: kafka
              registry: http://reader:%3$s@127.0.0.1:%1$d
              servers: 127.0.0.1:%d
              properties:
                security.protocol: SASL_SSL
                ssl.truststore.location: %s
                ssl.truststore.password: %s
                sasl.mechanism: PLAIN
                sasl.jaas.config: %s username="loader" ${LOGIN};
              tables:
                item: {topic: item}
          """
                  .formatted(secure.port(), store, PASSWORD, LOGIN)
              + COPY);
      Map.of(
              "password=\"not-" + PASSWORD + "\"",
              "Authentication failed",
              PASSWORD,
              "sasl.jaas.config")
          .forEach(
              (login, said) -> {
                project.environment().put("LOGIN", login);
                assertThat(project.run("run", "--once", "--verbose").exits(2).printed())
                    .contains(said)
                    .doesNotContain(PASSWORD);
              });
      project.environment().put("LOGIN", "password=\"" + PASSWORD + "\"");
      assertThat(project.run("run", "--once", "--verbose").succeeds().printed())
          .doesNotContain(PASSWORD);
      assertThat(rows()).containsExactly("1");
      assertNoPasswordIsStoredOrServed();
    }
  }

  private void assertNoPasswordIsStoredOrServed() {
    assertThat(project.warehouse().value("SELECT schema_to_xml('dw_starfeed', true, false, '')"))
        .contains("item")
        .doesNotContain(PASSWORD);
    for (String command : List.of("check", "plan", "status")) {
      assertThat(project.run(command).succeeds().printed()).doesNotContain(PASSWORD);
    }
    Running daemon = project.start("run");
    Client client = new Client(daemon);
    client.await("/state", "following");
    for (String page : List.of("api/status", "metrics")) {
      assertThat(client.get(page).body()).contains("events").doesNotContain(PASSWORD);
    }
    assertThat(daemon.stop().succeeds().printed()).doesNotContain(PASSWORD);
  }
}

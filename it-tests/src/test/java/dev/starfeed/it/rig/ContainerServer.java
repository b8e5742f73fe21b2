package dev.starfeed.it.rig;

import java.util.UUID;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.postgresql.PostgreSQLContainer;

/** A server in Docker. Testcontainers removes it when the JVM ends. */
final class ContainerServer extends Server {
  private final PostgreSQLContainer container =
      new PostgreSQLContainer("postgres:17")
          .withUsername("postgres")
          .withPassword(UUID.randomUUID().toString());

  ContainerServer() {
    container.setCommand(
        Stream.concat(
                Stream.of("postgres"),
                SETTINGS.stream().flatMap(setting -> Stream.of("-c", setting)))
            .toArray(String[]::new));
    container.start();
  }

  static boolean isAvailable() {
    return DockerClientFactory.instance().isDockerAvailable();
  }

  @Override
  String baseUrl() {
    return "postgresql://postgres:%s@%s:%s/"
        .formatted(container.getPassword(), container.getHost(), container.getFirstMappedPort());
  }
}

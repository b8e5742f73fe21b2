<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <filter class="ch.qos.logback.classic.filter.ThresholdFilter"><level>WARN</level></filter>
    <encoder><pattern>%d{HH:mm:ss.SSS} %-5level %logger{0}: %msg%n</pattern></encoder>
  </appender>
  <logger name="dev.starfeed" level="INFO"/>
  <!-- Finding no Docker is no error: the tests then start local servers. -->
  <logger name="org.testcontainers" level="OFF"/>
  <root level="ERROR"><appender-ref ref="console"/></root>
</configuration>

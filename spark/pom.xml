<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.starfeed</groupId>
    <artifactId>starfeed</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>spark</artifactId>
  <description>The warehouse of Iceberg tables that Spark writes. Only -Pspark builds it.</description>

  <dependencies>
    <dependency>
      <groupId>dev.starfeed</groupId>
      <artifactId>loader</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-connect-client-jvm_2.13</artifactId>
      <version>4.1.4</version>
      <exclusions>
        <!-- Starfeed logs through Logback. -->
        <exclusion>
          <groupId>org.apache.logging.log4j</groupId>
          <artifactId>log4j-slf4j2-impl</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.scala-lang</groupId>
          <artifactId>scala-compiler</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <finalName>starfeed-spark</finalName>
  </build>
</project>

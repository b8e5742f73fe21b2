<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.starfeed</groupId>
    <artifactId>starfeed</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>deploy</artifactId>
  <packaging>pom</packaging>
  <description>The archive, the image, Kubernetes manifests, Compose, dashboard and alerts.</description>

  <properties>
    <archive.name>starfeed</archive.name>
    <archive.hasOwnJar>false</archive.hasOwnJar>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.starfeed</groupId>
      <artifactId>loader</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>

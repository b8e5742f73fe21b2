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
        <version>3.8.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <descriptors>
                <descriptor>archive.xml</descriptor>
              </descriptors>
              <finalName>starfeed</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
              <tarLongFileMode>posix</tarLongFileMode>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>

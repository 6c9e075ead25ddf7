<?xml version="1.0" encoding="UTF-8"?>
<!-- Not a project: only the jars that Hadoop Streaming needs in local mode. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>mrhost</groupId>
  <artifactId>compare-hadoop</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <properties>
    <hadoop.version>3.4.2</hadoop.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-streaming</artifactId>
      <version>${hadoop.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-client</artifactId>
      <version>${hadoop.version}</version>
    </dependency>
  </dependencies>
</project>

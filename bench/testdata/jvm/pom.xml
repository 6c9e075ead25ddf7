<?xml version="1.0" encoding="UTF-8"?>
<!-- Not a project: only the jars of Hadoop or of Spark, each in a profile. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>mrhost</groupId>
  <artifactId>bench</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <profiles>
    <profile>
      <id>Hadoop</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.hadoop</groupId>
          <artifactId>hadoop-client</artifactId>
          <version>3.4.2</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>Spark</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.spark</groupId>
          <artifactId>spark-sql_2.13</artifactId>
          <version>4.0.1</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>

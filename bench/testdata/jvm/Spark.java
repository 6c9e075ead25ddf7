import org.apache.spark.sql.SparkSession;

/** Word count in Spark SQL. The arguments are the input, the output and the threads. */
public class Spark {
  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder()
        .master("local[" + args[2] + "]")
        .config("spark.ui.enabled", false)
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.local.dir", "spark.tmp")
        .config("spark.log.level", "ERROR")
        .config("spark.sql.shuffle.partitions", args[2])
        .config("spark.sql.files.maxPartitionBytes", "1g")
        .getOrCreate();
    spark.read().text(args[0])
        .selectExpr("explode(split(value, ' ')) AS word")
        .groupBy("word").count().orderBy("word")
        .write().option("sep", "\t").csv(args[1]);
    spark.stop();
  }
}

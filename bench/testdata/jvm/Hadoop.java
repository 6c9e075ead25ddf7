import java.io.File;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/** Word count on the LocalJobRunner. The arguments are the input, the output and the threads. */
public class Hadoop {
  /** Splits bytes at spaces, and makes no object for a word. */
  public static class Words extends Mapper<Object, Text, Text, IntWritable> {
    private final IntWritable one = new IntWritable(1);
    private final Text word = new Text();

    @Override
    public void map(Object offset, Text line, Context context) throws IOException, InterruptedException {
      byte[] bytes = line.getBytes();
      for (int start = 0, end = 0; end <= line.getLength(); end++) {
        if (end == line.getLength() || bytes[end] == ' ') {
          word.set(bytes, start, end - start);
          context.write(word, one);
          start = end + 1;
        }
      }
    }
  }

  public static void main(String[] args) throws Exception {
    int threads = Integer.parseInt(args[2]);
    String scratch = new File("hadoop.tmp").getAbsolutePath();
    Configuration conf = new Configuration();
    conf.set("fs.defaultFS", "file:///");
    conf.set("mapreduce.framework.name", "local");
    conf.set("hadoop.tmp.dir", scratch);
    conf.set("mapreduce.jobtracker.staging.root.dir", scratch);
    conf.setInt("mapreduce.local.map.tasks.maximum", threads);
    conf.setInt("mapreduce.client.completion.pollinterval", 100);
    conf.setInt("mapreduce.task.io.sort.factor", 100);

    Job job = Job.getInstance(conf);
    job.setMapperClass(Words.class);
    job.setCombinerClass(IntSumReducer.class);
    job.setReducerClass(IntSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileInputFormat.setMinInputSplitSize(job, new File(args[0]).length() / threads + 1);
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    System.exit(job.waitForCompletion(false) ? 0 : 1);
  }
}

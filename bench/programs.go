package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// The job settings of each kind of work. All others are the defaults.
const (
	sortLines  = "reduce = 'identity'"
	countLines = "reduce = 'count'"
	sumByCity  = "columns = ['city', 'amount']\nreduce = 'sum'"
)

var countWords = sumBy("wordcount.wasm")

func sumBy(module string) string { return fmt.Sprintf("map = %q\nreduce = 'sum'", module) }

// DuckDB's queries, for the name of the input. They declare the columns, so that
// nothing is detected. The text has single spaces, so DuckDB may use string_split
// where mrhost's mapper looks for all white space.
const (
	linesSQL = `read_csv('%s', columns = {line: 'VARCHAR'}, header = false, delim = '\t', quote = '', escape = '', auto_detect = false)`

	countWordsSQL = `SELECT word, count(*) FROM (SELECT unnest(string_split(line, ' ')) AS word FROM ` + linesSQL + `) GROUP BY word ORDER BY word`
	sortLinesSQL  = `SELECT line FROM ` + linesSQL + ` ORDER BY line`
	countLinesSQL = `SELECT line, count(*) FROM ` + linesSQL + ` GROUP BY line ORDER BY line`

	bytesByURLSQL = `SELECT url, sum(size)
FROM read_csv('%s', header = false, delim = ' ', quote = '', escape = '', auto_detect = false,
  columns = {host: 'VARCHAR', ident: 'VARCHAR', name: 'VARCHAR', time: 'VARCHAR', zone: 'VARCHAR',
    method: 'VARCHAR', url: 'VARCHAR', protocol: 'VARCHAR', status: 'INTEGER', size: 'BIGINT'})
GROUP BY url ORDER BY url`

	sumByCitySQL = `SELECT city, sum(amount)
FROM read_csv('%s', header = true, delim = ',', quote = '"', escape = '"', auto_detect = false,
  columns = {id: 'BIGINT', customer: 'VARCHAR', city: 'VARCHAR', note: 'VARCHAR', amount: 'DECIMAL(18, 2)'})
GROUP BY city ORDER BY city`
)

// mrhost returns the program that runs one job, and does all of its work each time.
func (b *bench) mrhost(name, input, settings string, flags ...string) *program {
	p := b.job(name, input, settings, append(flags, "--force")...)
	p.check = func(stdout []byte) error {
		counters, err := doneCounters(stdout)
		if reused, ok := counters["splits_reused"]; err == nil && (!ok || reused != 0) {
			return fmt.Errorf("the job may have reused work: %s", stdout)
		}
		return err
	}
	return p
}

// job returns the program that runs one job as a user would.
func (b *bench) job(name, input, settings string, flags ...string) *program {
	file := strings.ReplaceAll(name, " ", "-") + ".toml"
	write := func(input string) error {
		return os.WriteFile(b.path(file), fmt.Appendf(nil, "[[job]]\nname = 'bench'\ninput = %q\noutput = 'out'\n%s\n", input, settings), 0o666)
	}
	p := &program{
		name: name, input: input, output: "out", runs: b.runs,
		args: append([]string{b.path("mrhost"), "run", file, "--quiet", "--json", "--workers", strconv.Itoa(b.workers)}, flags...),
	}
	// A run on one line fills the cache of compiled modules.
	p.prepare = func() error {
		if strings.Contains(settings, "map =") {
			if err := errors.Join(os.WriteFile(b.path(oneLine), []byte("a b c d e f g h i 1\n"), 0o666), write(oneLine), execute(b.command(p))); err != nil {
				return err
			}
		}
		return write(input)
	}
	return p
}

const oneLine = "line.txt"

// doneCounters returns the counters that --json has printed, if the job was done.
func doneCounters(stdout []byte) (map[string]int64, error) {
	var report struct {
		Jobs []struct {
			State    string
			Counters map[string]int64
		}
	}
	if json.Unmarshal(stdout, &report) != nil || len(report.Jobs) != 1 || report.Jobs[0].State != "done" {
		return nil, fmt.Errorf("the job was not done: %s", stdout)
	}
	return report.Jobs[0].Counters, nil
}

// duckDB returns a peer that writes the result of a query as mrhost would, or nil
// if DuckDB is missing.
func (b *bench) duckDB(query, input string) *program {
	if _, err := exec.LookPath(b.duckdb); err != nil {
		b.leaveOut("DuckDB", err)
		return nil
	}
	sql := fmt.Sprintf(`SET threads = %d; SET preserve_insertion_order = false;
COPY (%s) TO 'duckdb.out' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '', PRESERVE_ORDER true)`, b.workers, fmt.Sprintf(query, input))
	return &program{name: "DuckDB", args: []string{b.duckdb, "-c", sql}, input: input, output: "duckdb.out", runs: b.runs}
}

func (b *bench) gnuSort(input string) *program {
	return &program{
		name: "GNU sort", input: input, output: "sort.out", runs: b.runs,
		args: []string{"sort", "-S", "200M", "--parallel=" + strconv.Itoa(b.workers), "-T", ".", "-o", "sort.out", input},
	}
}

// javaWordCount returns the class of testdata/jvm that has the given name, or nil
// if it cannot be built. Maven fetches its jars.
func (b *bench) javaWordCount(name, input string) *program {
	const source = "bench/testdata/jvm"
	classes, list := b.path("jvm"), b.path(name+".classpath")
	err := execute(exec.Command("mvn", "--batch-mode", "--quiet", "--file", source, "-P", name, "-Dmdep.outputFile="+list,
		"org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath"))
	var jars []byte
	if err == nil {
		jars, err = os.ReadFile(list)
	}
	if err == nil {
		err = execute(exec.Command("javac", "-proc:none", "-cp", string(jars), "-d", classes, filepath.Join(source, name+".java")))
	}
	if err != nil {
		b.leaveOut(name, err)
		return nil
	}
	args := []string{"java", "-Xmx4g", "-XX:+UseParallelGC", "-cp", classes + ":" + string(jars)}
	for _, opened := range []string{"java.lang", "java.lang.invoke", "java.nio", "java.util", "sun.nio.ch"} {
		args = append(args, "--add-opens=java.base/"+opened+"=ALL-UNNAMED")
	}
	return &program{
		name: name, input: input, output: "jvm.out", runs: b.slowRuns, env: []string{"SPARK_LOCAL_IP=127.0.0.1"},
		args: append(args, name, input, "jvm.out", strconv.Itoa(b.workers)),
	}
}

// newProject writes and builds the project of mrhost init, and returns its module.
// If rustMain is not empty, that file replaces the mapper.
func (b *bench) newProject(language, rustMain string) (module string, err error) {
	dir := "project-" + language
	mrhost := func(args ...string) error {
		return execute(b.command(&program{args: append([]string{b.path("mrhost")}, args...)}))
	}
	if err := errors.Join(os.RemoveAll(b.path(dir)), mrhost("init", dir, "--lang", language)); err != nil {
		return "", err
	}
	if suffix := map[string]string{"javascript": ".js", "python": ".py"}[language]; suffix != "" {
		return dir + "/mapper" + suffix, mrhost("build", dir+"/mapper"+suffix)
	}
	if rustMain != "" {
		source, err := os.ReadFile(rustMain)
		if err := errors.Join(err, os.WriteFile(b.path(dir+"/mapper/src/main.rs"), source, 0o666)); err != nil {
			return "", err
		}
	}
	return dir + "/mapper.wasm", mrhost("build", dir+"/mapper", "-o", dir+"/mapper.wasm")
}

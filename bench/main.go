// Bench measures mrhost beside its peers, on seeded input that it generates.
// It needs Linux. Run it from the top of the repository:
//
//	go run ./bench
//
// docs/performance.md describes the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"time"

	"github.com/dustin/go-humanize"
)

// A bench is one run of the benchmark.
type bench struct {
	dir            string
	size           int64
	files          int
	runs, slowRuns int
	workers        int
	duckdb, before string
	s3             string

	result result // of the running case
}

var cases = []struct {
	name, about string
	run         func(*bench) error
}{
	{"wordcount", "Zipf text with a vocabulary of a million, beside DuckDB", (*bench).wordCount},
	{"jvm", "the same, beside Hadoop and Spark", (*bench).jvm},
	{"sort", "random lines of 100 bytes, beside DuckDB", (*bench).sort},
	{"urls", "sort of URLs that share 40 bytes, beside GNU sort", (*bench).sortURLs},
	{"ids", "count of keys that hardly repeat, beside DuckDB", (*bench).countIDs},
	{"logs", "bytes by URL from an access log, beside DuckDB", (*bench).accessLogs},
	{"csv", "group and sum, with quoted cells and no module, beside DuckDB", (*bench).csv},
	{"start", "a one-line input, warm and cold", (*bench).start},
	{"variants", "word count with one worker, and with bytes.Fields", (*bench).variants},
	{"native", "the mappers alone, in the sandbox and outside", (*bench).native},
	{"scale-wordcount", "ten times the input", func(b *bench) error { return b.scale("word count", zipfText, countWords) }},
	{"scale-sort", "ten times the input", func(b *bench) error { return b.scale("sort", randomLines, sortLines) }},
	{"crashes", "ten times the records, with ten times the crashes", (*bench).crashes},
	{"incremental", "one file added to a hundred", (*bench).incremental},
	{"before", "CPU time beside an earlier binary", (*bench).beforeAndAfter},
	{"report", "CPU time with --report", (*bench).report},
	{"s3", "word count from S3", (*bench).fromS3},
	{"planning", "a listing of 100,000 objects of 1 GB", (*bench).planning},
	{"terasort", "binary records of 100 bytes, into 8 ranges", (*bench).teraSort},
	{"files", "word count over many small files, beside cat", (*bench).smallFiles},
	{"languages", "the word count of mrhost init", (*bench).languages},
}

func main() {
	log.SetFlags(0)
	var b bench
	flag.StringVar(&b.dir, "dir", filepath.Join(os.TempDir(), "mrhost-bench"), "the `folder` for inputs and results, which are kept, and outputs")
	flag.IntVar(&b.files, "files", 50_000, "the number of small files")
	flag.IntVar(&b.runs, "runs", 5, "timed runs of each program")
	flag.IntVar(&b.slowRuns, "slow-runs", 3, "timed runs of Hadoop and Spark, and of the slow cases outside the main table")
	flag.IntVar(&b.workers, "workers", runtime.GOMAXPROCS(0), "workers or threads for each program")
	flag.StringVar(&b.duckdb, "duckdb", "duckdb", "the DuckDB `command`")
	flag.StringVar(&b.before, "before", "", "the path of an earlier `binary`, one without --force, for the case before")
	flag.StringVar(&b.s3, "s3", "", "an s3:// `URL` under which the case s3 may write; the AWS_* variables give the rest")
	size := flag.String("size", "512MiB", "the size of an input; the scale cases take ten times this")
	only := flag.String("only", "", "run only the cases whose names match this `regexp`")
	docs := flag.String("docs", "", "put all kept results into performance.md and performance.svg in this `folder`")
	flag.Parse()
	err := b.run(*size, *only)
	if err == nil && *docs != "" {
		err = b.publish(*docs)
	}
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func (b *bench) run(size, only string) error {
	bytes, sizeErr := humanize.ParseBytes(size)
	wanted, onlyErr := regexp.Compile(only)
	dir, dirErr := filepath.Abs(b.dir)
	if err := errors.Join(sizeErr, onlyErr, dirErr); err != nil {
		return err
	}
	if min(b.runs, b.slowRuns, b.workers) < 1 {
		return errors.New("-runs, -slow-runs and -workers must be 1 or more")
	}
	b.size, b.dir = int64(bytes), dir
	built := false
	for _, c := range cases {
		if !wanted.MatchString(c.name) {
			continue
		}
		if !built {
			if err := b.build(); err != nil {
				return err
			}
			built = true
		}
		fmt.Printf("\n%s: %s (%d workers)\n", c.name, c.about, b.workers)
		start := time.Now()
		b.result = result{}
		if err := c.run(b); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		if err := b.save(c.name); err != nil {
			return err
		}
		fmt.Printf("  the case took %.0f s\n", time.Since(start).Seconds())
	}
	return nil
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

// build builds mrhost and the mappers in Go from the source in the current folder.
func (b *bench) build() error {
	if err := os.MkdirAll(b.dir, 0o777); err != nil {
		return err
	}
	commands := []*exec.Cmd{exec.Command("go", "build", "-o", b.path("mrhost"), "./cmd/mrhost")}
	for _, source := range []string{"./plugins/wordcount", "./bench/testdata/fields", "./bench/testdata/crashing"} {
		cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-o", b.path(filepath.Base(source)+".wasm"), source)
		cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
		commands = append(commands, cmd)
	}
	return execute(commands...)
}

// execute runs commands in turn, and puts what one has printed into its error.
func execute(commands ...*exec.Cmd) error {
	for _, cmd := range commands {
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, output)
		}
	}
	return nil
}

// leaveOut says that something is not measured, for want of a tool as a rule.
func (*bench) leaveOut(what string, why error) { fmt.Printf("  %s is left out: %v\n", what, why) }

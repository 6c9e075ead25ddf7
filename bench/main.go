// Bench measures mrhost beside its peers, on seeded input that it generates.
// It needs Linux and duckdb. Run it from the top of the repository:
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

	"github.com/dustin/go-humanize"
)

// A bench is the settings of one run of the benchmark.
type bench struct {
	dir     string
	size    int64
	files   int
	runs    int
	workers int
	duckdb  string
}

func main() {
	log.SetFlags(0)
	var b bench
	flag.StringVar(&b.dir, "dir", filepath.Join(os.TempDir(), "mrhost-bench"), "the `folder` for inputs, which are kept, and outputs")
	flag.IntVar(&b.files, "files", 50_000, "the number of small files")
	flag.IntVar(&b.runs, "runs", 5, "timed runs of each program")
	flag.IntVar(&b.workers, "workers", runtime.GOMAXPROCS(0), "workers or threads for each program")
	flag.StringVar(&b.duckdb, "duckdb", "duckdb", "the DuckDB `command`")
	size := flag.String("size", "512MiB", "the size of an input; the scale cases take ten times this")
	only := flag.String("only", "", "run only the cases whose names match this `regexp`")
	flag.Parse()
	if err := b.run(*size, *only); err != nil {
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
	if b.runs < 1 || b.workers < 1 {
		return errors.New("-runs and -workers must be 1 or more")
	}
	b.size, b.dir = int64(bytes), dir
	if err := b.build(); err != nil {
		return err
	}
	fmt.Printf("%d workers; median of %d alternating runs, after one to warm up\n", b.workers, b.runs)
	for _, c := range cases {
		if !wanted.MatchString(c.name) {
			continue
		}
		fmt.Printf("\n%s: %s\n", c.name, c.about)
		if err := c.run(b); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	return nil
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

// build builds mrhost and the mapper from the source in the current folder.
func (b *bench) build() error {
	if err := os.MkdirAll(b.dir, 0o777); err != nil {
		return err
	}
	mapper := exec.Command("go", "build", "-trimpath", "-o", b.path("wordcount.wasm"), "./plugins/wordcount")
	mapper.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	for _, cmd := range []*exec.Cmd{exec.Command("go", "build", "-o", b.path("mrhost"), "./cmd/mrhost"), mapper} {
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%v: %w\n%s", cmd, err, output)
		}
	}
	return nil
}

package main

import (
	"fmt"
	"os"
	"strconv"
)

var cases = []struct {
	name, about string
	run         func(*bench) error
}{
	{"wordcount", "Zipf text with a vocabulary of a million, beside DuckDB", (*bench).wordCount},
	{"sort", "random lines of 100 bytes, beside GNU sort", (*bench).sort},
	{"files", "word count over many small files, beside cat", (*bench).smallFiles},
	{"scale-wordcount", "ten times the input", func(b *bench) error { return b.scale(zipfText, countWords) }},
	{"scale-sort", "ten times the input", func(b *bench) error { return b.scale(randomLines, sortLines) }},
}

// The job settings of each kind of work. All others are the defaults.
const (
	countWords = `map = "wordcount.wasm"` + "\n" + `reduce = "sum"`
	sortLines  = `reduce = "identity"`
)

// wordCountSQL is DuckDB's word count. The text has single spaces, so it may use
// string_split where mrhost's mapper looks for all white space.
const wordCountSQL = `SET threads = %d; SET preserve_insertion_order = false;
COPY (
  SELECT word, count(*) FROM (
    SELECT unnest(string_split(line, ' ')) AS word
    FROM read_csv('%s', columns = {line: 'VARCHAR'}, header = false, delim = '\t', quote = '', escape = '', auto_detect = false)
  ) GROUP BY word ORDER BY word
) TO 'duckdb.out' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '', PRESERVE_ORDER true)`

// mrhost returns the program that runs one job.
func (b *bench) mrhost(name, input, settings string) (*program, error) {
	job := fmt.Sprintf("[[job]]\nname = %q\ninput = %q\noutput = \"out\"\n%s\n", name, input, settings)
	return &program{
		name:   name,
		args:   []string{b.path("mrhost"), "run", input + ".toml", "--quiet", "--workers", strconv.Itoa(b.workers)},
		output: "out/part-00000",
	}, os.WriteFile(b.path(input+".toml"), []byte(job), 0o666)
}

func (b *bench) wordCount() error {
	return b.against(zipfText, countWords, func(input string) *program {
		return &program{name: "DuckDB", args: []string{b.duckdb, "-c", fmt.Sprintf(wordCountSQL, b.workers, input)}, output: "duckdb.out"}
	})
}

func (b *bench) sort() error {
	return b.against(randomLines, sortLines, func(input string) *program {
		return &program{name: "sort", args: []string{"sort", "-S", "200M", "--parallel=" + strconv.Itoa(b.workers), "-T", ".", "-o", "sort.out", input}, output: "sort.out"}
	})
}

// against runs a job beside a peer that must give the same bytes.
func (b *bench) against(kind generator, settings string, newPeer func(input string) *program) error {
	input, err := b.input(kind, b.size)
	if err != nil {
		return err
	}
	ours, err := b.mrhost("mrhost", input, settings)
	if err != nil {
		return err
	}
	peer := newPeer(input)
	if err := b.measure(ours, peer); err != nil {
		return err
	}
	if ours.digest != peer.digest {
		return fmt.Errorf("the outputs differ: see %s and %s", b.path(ours.output), b.path(peer.output))
	}
	fmt.Println("  the outputs are equal")
	atLeast("times as fast as "+peer.name, peer.seconds()/ours.seconds(), 1)
	b.checkMemory(ours)
	return nil
}

func (b *bench) scale(kind generator, settings string) error {
	var programs []*program
	for _, times := range []int64{1, 10} {
		input, err := b.input(kind, times*b.size)
		if err != nil {
			return err
		}
		p, err := b.mrhost(fmt.Sprintf("mrhost x%d", times), input, settings)
		if err != nil {
			return err
		}
		programs = append(programs, p)
	}
	if err := b.measure(programs...); err != nil {
		return err
	}
	atMost("times the time", programs[1].seconds()/programs[0].seconds(), 12)
	b.checkMemory(programs[1])
	return nil
}

func (b *bench) smallFiles() error {
	input, err := b.manyFiles()
	if err != nil {
		return err
	}
	ours, err := b.mrhost("mrhost", input, countWords)
	if err != nil {
		return err
	}
	cat := &program{name: "cat", args: []string{"sh", "-c", `find "$0" -type f -exec cat {} + >/dev/null`, input}}
	if err := b.measure(ours, cat); err != nil {
		return err
	}
	atMost("times the time of cat", ours.seconds()/cat.seconds(), 10)
	return nil
}

// checkMemory holds a job to workers × (the default sort_buffer + 96 MiB).
func (b *bench) checkMemory(p *program) {
	atMost("MiB at the peak", p.peakMiB(), float64(b.workers*(100+96)))
}

func atLeast(what string, got, target float64) { verdict(what, got, "at least", target, got >= target) }
func atMost(what string, got, target float64)  { verdict(what, got, "at most", target, got <= target) }

func verdict(what string, got float64, bound string, target float64, met bool) {
	result := "met"
	if !met {
		result = "MISSED"
	}
	fmt.Printf("  %.2f %s (target: %s %g): %s\n", got, what, bound, target, result)
}

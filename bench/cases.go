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
	{"csv", "group and sum, with quoted cells and no module, beside DuckDB", (*bench).csv},
	{"terasort", "binary records of 100 bytes, into 8 ranges", (*bench).teraSort},
	{"files", "word count over many small files, beside cat", (*bench).smallFiles},
	{"languages", "the word count of mrhost init, on Zipf text", (*bench).languages},
	{"scale-wordcount", "ten times the input", func(b *bench) error { return b.scale(zipfText, countWords) }},
	{"scale-sort", "ten times the input", func(b *bench) error { return b.scale(randomLines, sortLines) }},
}

// The job settings of each kind of work. All others are the defaults.
const (
	countWords = "map = 'wordcount.wasm'\nreduce = 'sum'"
	sortLines  = "reduce = 'identity'"
	sumByCity  = "columns = ['city', 'amount']\nreduce = 'sum'"
)

// DuckDB's queries, for the name of the input. The text has single spaces, so
// DuckDB may use string_split where mrhost's mapper looks for all white space.
const (
	countWordsSQL = `SELECT word, count(*) FROM (
  SELECT unnest(string_split(line, ' ')) AS word
  FROM read_csv('%s', columns = {line: 'VARCHAR'}, header = false, delim = '\t', quote = '', escape = '', auto_detect = false)
) GROUP BY word ORDER BY word`

	sumByCitySQL = `SELECT city, sum(amount)
FROM read_csv('%s', header = true, delim = ',', quote = '"', escape = '"', auto_detect = false,
  columns = {id: 'BIGINT', customer: 'VARCHAR', city: 'VARCHAR', note: 'VARCHAR', amount: 'DECIMAL(18, 2)'})
GROUP BY city ORDER BY city`
)

// mrhost returns the program that runs one job.
func (b *bench) mrhost(name, input, settings string) (*program, error) {
	job := fmt.Sprintf("[[job]]\nname = %q\ninput = %q\noutput = 'out'\n%s\n", name, input, settings)
	return &program{
		name:   name,
		args:   []string{b.path("mrhost"), "run", name + ".toml", "--quiet", "--workers", strconv.Itoa(b.workers)},
		output: "out",
	}, os.WriteFile(b.path(name+".toml"), []byte(job), 0o666)
}

// duckDB returns a peer that writes the result of a query as mrhost would.
func (b *bench) duckDB(query string) func(input string) *program {
	return func(input string) *program {
		sql := fmt.Sprintf(`SET threads = %d; SET preserve_insertion_order = false;
COPY (%s) TO 'duckdb.out' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '', PRESERVE_ORDER true)`, b.workers, fmt.Sprintf(query, input))
		return &program{name: "DuckDB", args: []string{b.duckdb, "-c", sql}, output: "duckdb.out"}
	}
}

func (b *bench) wordCount() error { return b.against(zipfText, countWords, b.duckDB(countWordsSQL), 1) }
func (b *bench) csv() error       { return b.against(sales, sumByCity, b.duckDB(sumByCitySQL), 0.7) }

func (b *bench) sort() error {
	return b.against(randomLines, sortLines, func(input string) *program {
		return &program{name: "sort", args: []string{"sort", "-S", "200M", "--parallel=" + strconv.Itoa(b.workers), "-T", ".", "-o", "sort.out", input}, output: "sort.out"}
	}, 1)
}

// against runs a job beside a peer that must give the same bytes.
func (b *bench) against(kind generator, settings string, newPeer func(input string) *program, target float64) error {
	input, err := b.input(kind, b.size)
	if err != nil {
		return err
	}
	ours, err := b.mrhost("mrhost", input, settings)
	if err != nil {
		return err
	}
	peer := newPeer(input)
	if err := b.compare(ours, peer); err != nil {
		return err
	}
	atLeast("times as fast as "+peer.name, peer.seconds()/ours.seconds(), target)
	b.checkMemory(ours)
	return nil
}

// compare measures programs that must all give the same bytes.
func (b *bench) compare(programs ...*program) error {
	if err := b.measure(programs...); err != nil {
		return err
	}
	for _, p := range programs {
		if p.digest != programs[0].digest {
			return fmt.Errorf("the outputs of %s and %s differ", programs[0].name, p.name)
		}
	}
	fmt.Println("  the outputs are equal")
	return nil
}

func (b *bench) scale(kind generator, settings string) error {
	var programs []*program
	for _, times := range []int64{1, 10} {
		input, err := b.input(kind, times*b.size)
		if err != nil {
			return err
		}
		p, err := b.mrhost(fmt.Sprintf("mrhost-x%d", times), input, settings)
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

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
)

// These are the cases of the main table: mrhost beside a peer.

func (b *bench) wordCount() error {
	input, err := b.input(zipfText, b.size)
	if err != nil {
		return err
	}
	peer, ours := b.duckDB(countWordsSQL, input), []*program{b.mrhost("Go", input, countWords)}
	for _, language := range []string{"Rust", "C"} {
		if module, err := b.newProject(strings.ToLower(language), ""); err != nil {
			b.leaveOut(language, err)
		} else {
			ours = append(ours, b.mrhost(language, input, sumBy(module)))
		}
	}
	if err := b.compare(append(ours, peer)...); err != nil || peer == nil {
		return err
	}
	for i, p := range ours {
		b.beside("word count, "+p.name, p, peer, []float64{1.5, 2, 2}[i])
	}
	b.note(atMost("word count, Go: memory, as a share of DuckDB's", ours[0].peakMiB()/peer.peakMiB(), 1, ""))
	return nil
}

func (b *bench) jvm() error {
	input, err := b.input(zipfText, b.size)
	if err != nil {
		return err
	}
	ours, hadoop, spark := b.mrhost("mrhost", input, countWords), b.javaWordCount("Hadoop", input), b.javaWordCount("Spark", input)
	if err := b.compare(ours, hadoop, spark); err != nil {
		return err
	}
	b.beside("word count, Go", ours, hadoop, 20)
	b.beside("word count, Go", ours, spark, 10)
	return nil
}

func (b *bench) sort() error {
	ours, peer, err := b.againstDuckDB("sort of 100-byte lines", randomLines, sortLines, sortLinesSQL, 1.2)
	if err == nil && peer != nil {
		b.note(atMost("sort: memory, as a share of DuckDB's", ours.peakMiB()/peer.peakMiB(), 0.33, ""))
	}
	return err
}

func (b *bench) sortURLs() error {
	input, err := b.input(urls, b.size)
	if err != nil {
		return err
	}
	ours, peer := b.mrhost("mrhost", input, sortLines), b.gnuSort(input)
	if err := b.compare(ours, peer); err != nil {
		return err
	}
	b.beside("sort of URLs", ours, peer, 2)
	return nil
}

func (b *bench) countIDs() error {
	_, _, err := b.againstDuckDB("count of keys that hardly repeat", ids, countLines, countLinesSQL, 1)
	return err
}

func (b *bench) accessLogs() error {
	module, err := b.newProject("rust", "bench/testdata/access_log.rs")
	if err != nil {
		b.leaveOut("this case", err)
		return nil
	}
	_, _, err = b.againstDuckDB("bytes by URL, Rust", accessLog, sumBy(module), bytesByURLSQL, 1.2)
	return err
}

func (b *bench) csv() error {
	_, _, err := b.againstDuckDB("CSV group and sum, no module", sales, sumByCity, sumByCitySQL, 1)
	return err
}

func (b *bench) againstDuckDB(work string, kind generator, settings, query string, target float64) (ours, peer *program, err error) {
	input, err := b.input(kind, b.size)
	if err != nil {
		return nil, nil, err
	}
	ours, peer = b.mrhost("mrhost", input, settings), b.duckDB(query, input)
	if err = b.compare(ours, peer); err == nil {
		b.beside(work, ours, peer, target)
	}
	return ours, peer, err
}

// start times a job that is all start. A cold one must compile its module.
func (b *bench) start() error {
	warm, cold := b.mrhost("warm", oneLine, countWords), b.mrhost("cold", oneLine, countWords)
	cache := b.path("cold-cache")
	warm.runs, cold.runs, cold.env = 3*b.runs, b.slowRuns, []string{"MRHOST_CACHE=" + cache}
	prepare, check := cold.prepare, cold.check
	cold.prepare = func() error { return errors.Join(prepare(), os.RemoveAll(cache)) }
	cold.check = func(stdout []byte) error { return errors.Join(check(stdout), os.RemoveAll(cache)) }
	bare := b.mrhost("no module", oneLine, countLines)
	bare.runs = warm.runs
	if err := cmp.Or(b.compare(warm, cold), b.measure(bare)); err != nil {
		return err
	}
	b.note(atMost("one line with no module", 1000*bare.seconds(), 100, " ms"))
	b.note(atMost("one line through the Go mapper, warm", 1000*warm.seconds(), 100, " ms"))
	b.note(figure{What: "the same, when the module must be compiled", Value: cold.timing().String()})
	return nil
}

func (b *bench) variants() error {
	input, err := b.input(zipfText, b.size)
	if err != nil {
		return err
	}
	usual, alone := b.mrhost("usual", input, countWords), b.mrhost("one worker", input, countWords, "--workers", "1")
	fields := b.mrhost("bytes.Fields", input, sumBy("fields.wasm"))
	usual.runs, alone.runs, fields.runs = b.slowRuns, b.slowRuns, b.slowRuns
	if err := b.compare(usual, alone, fields); err != nil {
		return err
	}
	b.note(slower(fmt.Sprintf("word count, Go: one worker in place of %d", b.workers), alone, usual))
	b.note(slower("word count, Go: `bytes.Fields` in place of `mr.Words`", fields, usual))
	return nil
}

func (b *bench) smallFiles() error {
	input, err := b.manyFiles(b.files, 1<<10)
	if err != nil {
		return err
	}
	ours := b.mrhost("mrhost", input, countWords)
	cat := &program{name: "cat", args: []string{"sh", "-c", `find "$0" -type f -exec cat {} + >/dev/null`, input}, runs: b.slowRuns}
	ours.runs = b.slowRuns
	if err := b.measure(ours, cat); err != nil {
		return err
	}
	b.note(slower(fmt.Sprintf("word count over %d files of 1 KiB, beside `cat` of them", b.files), ours, cat))
	return nil
}

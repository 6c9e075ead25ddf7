package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/mrhost/mrhost/host"
	"github.com/mrhost/mrhost/internal/diag"
)

// summary returns the lines that tell how a job ended.
func summary(r host.Result, quiet, verbose bool) string {
	var b strings.Builder
	counters := func(values map[string]int64) {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			fmt.Fprintf(&b, "  %s: %s\n", diag.Printable(name), humanize.Comma(values[name]))
		}
	}
	switch {
	case r.State == host.Failed:
		fmt.Fprintln(&b, r.Err)
	case r.State == host.NotRun:
		fmt.Fprintf(&b, "job %q: not run, because an earlier job did not finish\n", r.Name)
	case r.State == host.Skipped && !quiet:
		fmt.Fprintf(&b, "job %q: skipped, because %s is up to date\n", r.Name, diag.Printable(r.Output))
	case !quiet:
		fmt.Fprintf(&b, "job %q: done in %.2f s\n  read %s from %s (%s)\n  wrote %s to %s\n",
			r.Name, r.Duration.Seconds(),
			count(r.Counters["map_input_records"], "record"), count(r.Counters["input_files"], "file"), diag.Size(r.Counters["input_bytes"]),
			count(r.Counters["output_records"], "record"), diag.Printable(r.Output))
		if verbose {
			counters(r.Counters)
		}
		counters(r.UserCounters)
	}
	for _, warning := range r.Warnings {
		fmt.Fprintf(&b, "job %q: warning: %s\n", r.Name, warning)
	}
	return b.String()
}

func count(n int64, noun string) string {
	return humanize.Comma(n) + " " + english.PluralWord(int(n), noun, "")
}

// writeJSON prints the report of --json. If no job could be started, it has err
// at its top.
func writeJSON(w io.Writer, results []host.Result, err error) error {
	type job struct {
		Name         string           `json:"name"`
		State        host.State       `json:"state"`
		Error        string           `json:"error,omitempty"`
		Seconds      float64          `json:"seconds"`
		Output       string           `json:"output"`
		Counters     map[string]int64 `json:"counters"`
		UserCounters map[string]int64 `json:"user_counters"`
	}
	report := struct {
		Jobs  []job  `json:"jobs"`
		Error string `json:"error,omitempty"`
	}{Jobs: make([]job, len(results))}
	for i, r := range results {
		seconds := float64(r.Duration.Round(time.Millisecond).Milliseconds()) / 1000
		report.Jobs[i] = job{r.Name, r.State, "", seconds, r.Output, r.Counters, r.UserCounters}
		if r.Err != nil {
			report.Jobs[i].Error = r.Err.Error()
		}
	}
	if results == nil {
		report.Error = err.Error()
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}

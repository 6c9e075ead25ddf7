package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A result is what a case has found. It is kept, so that cases can run one at a time.
type result struct {
	Rows    []row
	Figures []figure
}

// A row sets mrhost beside a peer.
type row struct {
	Work, PeerName string
	Ours, Peer     timing
	Target         float64
}

func (r row) speed() float64 { return r.Peer.Median / r.Ours.Median }

// A timing sums up the runs of a program.
type timing struct {
	Median, Best, PeakMiB float64
	Runs                  int
}

func (t timing) String() string {
	if t.Runs == 1 {
		return fmt.Sprintf("%.1f s (one run)", t.Median)
	}
	return fmt.Sprintf("%.1f s (best %.1f of %d)", t.Median, t.Best, t.Runs)
}

// A figure is any other finding.
type figure struct {
	What, Value, Target string
	Missed              bool
}

func atMost(what string, got, target float64, unit string) figure {
	decimals := max(0, min(2, 2-int(math.Log10(got))))
	return figure{what, fmt.Sprintf("%.*f%s", decimals, got, unit), fmt.Sprintf("at most %g%s", target, unit), got > target}
}

func slower(what string, p, base *program) figure {
	return figure{What: what, Value: fmt.Sprintf("%.2f× the time: %v", p.seconds()/base.seconds(), p.timing())}
}

func verdict(target string, missed bool) string {
	switch {
	case target == "":
		return ""
	case missed:
		return target + ": **missed**"
	}
	return target + ": met"
}

func (r row) verdict() string { return verdict(fmt.Sprintf("%g×", r.Target), r.speed() < r.Target) }

// beside adds a row to the result, unless the peer is left out.
func (b *bench) beside(work string, ours, peer *program, target float64) {
	if peer != nil {
		r := row{work, peer.name, ours.timing(), peer.timing(), target}
		b.result.Rows = append(b.result.Rows, r)
		fmt.Printf("  %s: %.2f× as fast as %s; %s\n", work, r.speed(), peer.name, r.verdict())
	}
}

func (b *bench) note(f figure) {
	b.result.Figures = append(b.result.Figures, f)
	fmt.Println(strings.TrimSuffix(fmt.Sprintf("  %s: %s; %s", f.What, f.Value, verdict(f.Target, f.Missed)), "; "))
}

func (b *bench) resultPath(name string) string {
	return b.path(fmt.Sprintf("result-%d-%s.json", b.size, name))
}

func (b *bench) save(name string) error {
	if len(b.result.Rows)+len(b.result.Figures) == 0 {
		return nil
	}
	data, err := json.MarshalIndent(b.result, "", "\t")
	return cmp.Or(err, os.WriteFile(b.resultPath(name), data, 0o666))
}

// publish draws the chart of all kept results, and puts their tables between the
// page's marks, such as <!-- peers --> and <!-- end -->.
func (b *bench) publish(docs string) error {
	tables := map[string]string{
		"peers":     "| work | mrhost | peer | | speed | target | peak MiB |\n|---|---|---|---|---|---|---|\n",
		"figures":   "| what | measured | target |\n|---|---|---|\n",
		"languages": "| language, input | time |\n|---|---|\n",
	}
	var rows []row
	for _, c := range cases {
		var kept result
		data, err := os.ReadFile(b.resultPath(c.name))
		if errors.Is(err, fs.ErrNotExist) {
			fmt.Printf("the case %s has no result at this size\n", c.name)
			continue
		} else if err := cmp.Or(err, json.Unmarshal(data, &kept)); err != nil {
			return err
		}
		rows = append(rows, kept.Rows...)
		for _, r := range kept.Rows {
			tables["peers"] += fmt.Sprintf("| %s | %v | %s | %v | %.2f× | %s | %.0f beside %.0f |\n",
				r.Work, r.Ours, r.PeerName, r.Peer, r.speed(), r.verdict(), r.Ours.PeakMiB, r.Peer.PeakMiB)
		}
		for _, f := range kept.Figures {
			if c.name == "languages" {
				tables["languages"] += fmt.Sprintf("| %s | %s |\n", f.What, f.Value)
			} else {
				tables["figures"] += fmt.Sprintf("| %s | %s | %s |\n", f.What, f.Value, verdict(f.Target, f.Missed))
			}
		}
	}
	path := filepath.Join(docs, "performance.md")
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for name, table := range tables {
		mark := "<!-- " + name + " -->\n"
		page = regexp.MustCompile("(?s)"+mark+".*?<!-- end -->").ReplaceAllLiteral(page, []byte(mark+"\n"+table+"\n<!-- end -->"))
	}
	return errors.Join(os.WriteFile(path, page, 0o666), os.WriteFile(filepath.Join(docs, "performance.svg"), chart(rows), 0o666))
}

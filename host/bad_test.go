package host_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mrhost/mrhost/host"
	"github.com/mrhost/mrhost/internal/testenv"
)

// A project is a folder with a job that reads "in" and writes "out".
type project string

func newProject(t *testing.T, files map[string]string, settings ...string) project {
	t.Helper()
	p := project(t.TempDir())
	testenv.WriteFiles(t, p.path("in"), files)
	p.configure(t, settings...)
	return p
}

func (p project) path(name string) string { return filepath.Join(string(p), name) }

func (p project) configure(t *testing.T, settings ...string) {
	t.Helper()
	testenv.WriteFiles(t, string(p), map[string]string{"jobs.toml": "[[job]]\nname = 'test'\ninput = 'in'\noutput = 'out'\n" + strings.Join(settings, "\n")})
}

func (p project) run(t *testing.T, opts host.Options) host.Result {
	t.Helper()
	jobs, err := host.Load(p.path("jobs.toml"))
	testenv.Must(t, err)
	results, err := jobs.Run(t.Context(), opts)
	if len(results) == 0 {
		t.Fatal(err)
	}
	return results[0]
}

// finish runs the job, which must succeed with the given parts.
func (p project) finish(t *testing.T, opts host.Options, want []string) host.Result {
	t.Helper()
	result := p.run(t, opts)
	testenv.Must(t, result.Err)
	if got := testenv.ReadParts(t, p.path("out")); !slices.Equal(got, want) {
		t.Fatalf("got %.500q, want %.500q", got, want)
	}
	return result
}

type rejected struct {
	File   string
	Offset int
	Record string
}

func (p project) rejected(t *testing.T) (all []rejected) {
	t.Helper()
	data, err := os.ReadFile(p.path("out/_rejected.jsonl"))
	testenv.Must(t, err)
	for line := range bytes.Lines(data) {
		var r rejected
		testenv.Must(t, json.Unmarshal(line, &r))
		all = append(all, r)
	}
	return all
}

func module(role, name string) string {
	return fmt.Sprintf("%s = %q", role, filepath.Join(testenv.Root(), "host", "testdata", name))
}

const tightLimits = "module_memory = '64MiB'\nmax_emit = '1MiB'\nmax_record = 1000"

// wordsWithFaults returns three files of words, some of which are faults, along with the
// pairs of the good ones and the places of the others.
func wordsWithFaults(t *testing.T, r *rand.Rand, faults []string) (files map[string]string, good []pair, bad []rejected) {
	files = map[string]string{}
	for _, name := range []string{"a.txt", "b.gz", "c.txt"} {
		words := make([]string, 300)
		for i := range words {
			words[i] = fmt.Sprint("w", r.IntN(50))
		}
		for _, at := range []int{0, 1, len(words) - 1, r.IntN(len(words)), r.IntN(len(words))}[r.IntN(3):] {
			words[at] = faults[r.IntN(len(faults))]
		}
		for _, word := range words {
			if slices.Contains(faults, word) {
				bad = append(bad, rejected{"in/" + name, len(files[name]), word})
			} else {
				good = append(good, pair{word, "1"})
			}
			files[name] += word + "\n"
		}
	}
	files["b.gz"] = gzipped(t, files["b.gz"])
	return files, good, bad
}

func TestBadRecordsAreSetAside(t *testing.T) {
	crashes := []string{"panic", "exit", "trap", "hoard", "flood", "pointer", "tear", "huge", "word"}
	all := append([]string{"reject", strings.Repeat("long", 300)}, crashes...)
	for i, c := range []struct {
		name, module, params string
		faults               []string
	}{
		{"at once", "picky", "", all},
		{"state until clean-up", "picky", "mode = 'hold'", all},
		{"work put off until clean-up", "picky", "mode = 'put off'", []string{"panic", "word"}},
		{"streaming", "reader", "", []string{"panic"}},
		{"streaming in blocks", "reader", "ahead = 64", []string{"panic"}},
		{"streaming after the end", "reader", "ahead = 1000000", []string{"panic"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			files, good, bad := wordsWithFaults(t, rand.New(rand.NewPCG(1, uint64(i))), c.faults)
			settings := []string{module("map", c.module), "reduce = 'sum'", tightLimits, "params = {" + c.params + "}"}
			for _, splitSize := range []int{0, 500} {
				settings := append(settings, fmt.Sprint("split_size = ", splitSize))
				p := newProject(t, files, append(settings, fmt.Sprint("max_bad_records = ", len(bad)-1))...)
				testenv.WantError(t, p.run(t, host.Options{Workers: 2}).Err, fmt.Sprintf("more than max_bad_records (%d)", len(bad)-1), "replay:")

				p.configure(t, append(settings, fmt.Sprint("max_bad_records = ", len(bad)))...)
				result := p.finish(t, host.Options{Workers: 2}, oracle(good, "sum", 1))
				if got := p.rejected(t); !slices.Equal(got, bad) {
					t.Errorf("with splits of %d, set aside %v, want %v", splitSize, got, bad)
				}
				rejects := int64(len(slices.DeleteFunc(slices.Clone(bad), func(r rejected) bool { return r.Record != "reject" })))
				if n := result.Counters; n["bad_records"] != int64(len(bad)) || n["map_input_records"] != 900 ||
					c.module == "picky" && result.UserCounters["seen"] != int64(len(good))+rejects {
					t.Errorf("the counters are %v and %v", n, result.UserCounters)
				}
			}
		})
	}
}

func TestTheBadRecordIsNamed(t *testing.T) {
	for word, says := range map[string]string{
		"reject": "not this one", "panic": "picky/main.go", "exit": "exit status 3", "trap": "out of bounds", "spin": "timeout (2s)",
		"hoard": "module_memory (64MiB)", "flood": "max_emit (1MiB)", "pointer": "bad pointer", "tear": "torn frame",
		"huge": "max_record", "word": "not a number",
	} {
		t.Run(word, func(t *testing.T) {
			t.Parallel()
			text := strings.Repeat("good\n", 10_000) + word + "\ngood\npanic\n"
			timeout := map[string]string{"spin": "timeout = '2s'"}[word]
			p := newProject(t, map[string]string{"a.gz": gzipped(t, text)}, module("map", "picky"), "reduce = 'sum'", tightLimits, timeout)
			testenv.WantError(t, p.run(t, host.Options{}).Err, "in/a.gz, line 10001 (offset 50000)", "record:  "+word+"\n", says, "--at in/a.gz:50000")
		})
	}
}

func TestNoGoodRecordIsBlamed(t *testing.T) {
	for mode, says := range map[string]string{"leak": "module_memory (64MiB) after", "broken clean-up": "crashed in clean-up"} {
		for _, records := range []int{1, 200} {
			if mode == "leak" && records == 1 {
				continue
			}
			p := newProject(t, map[string]string{"a": strings.Repeat("good\n", records)},
				module("map", "picky"), tightLimits, "max_bad_records = 1000", fmt.Sprintf("params = {mode = %q}", mode))
			err := p.run(t, host.Options{}).Err
			if testenv.WantError(t, err, says); strings.Contains(err.Error(), "replay:") {
				t.Errorf("a record is blamed:\n%v", err)
			}
		}
	}
}

func TestMaxEmitIsForOneRecord(t *testing.T) {
	for _, settings := range []string{module("map", "picky"), module("map", "reader") + "\nparams = {ahead = 1000000}"} {
		p := newProject(t, map[string]string{"a": strings.Repeat("wordy\n", 100)}, settings, "reduce = 'sum'", "max_emit = 2000")
		p.finish(t, host.Options{}, []string{"more\t10000\nwordy\t100\n"})
	}
}

func TestTheReducersKeyIsNamed(t *testing.T) {
	for _, settings := range []string{module("reduce", "picky"), module("reduce", "reader") + "\nparams = {ahead = 4096}"} {
		for _, others := range []string{"", "a", "z", "az"} {
			var text strings.Builder
			for i := range 3000 * len(others) {
				fmt.Fprintf(&text, "%c%d\n", others[i%len(others)], i/4)
			}
			p := newProject(t, map[string]string{"a": text.String() + "panic\npanic\n"}, settings)
			testenv.WantError(t, p.run(t, host.Options{}).Err, `the reducer crashed at the key "panic"`, "boom")
		}
	}
}

func TestBadRecordsWithoutAModule(t *testing.T) {
	lines := []string{"k,v", "a,1", "b", `"c"x,2`, "a,two", "\"t\tb\",3", `d,"4`, "a,5"}
	var bad []rejected
	for i := 2; i < 7; i++ {
		bad = append(bad, rejected{"in/a.csv", len(strings.Join(lines[:i], "\n")) + 1, lines[i]})
	}
	bad[3].Record, bad[4].Record = "t\tb,3", "" // the first is written anew, and the second has no end
	text := strings.Join(lines, "\n")
	for splitSize := range len(text) {
		p := newProject(t, map[string]string{"a.csv": text}, "columns = ['k', 'v']\nreduce = 'sum'\nmax_bad_records = 5", fmt.Sprint("split_size = ", splitSize))
		p.finish(t, host.Options{Workers: 3}, []string{"a\t6\n"})
		got := p.rejected(t)
		if !slices.EqualFunc(got, bad, func(got, want rejected) bool { want.Record = cmp.Or(want.Record, got.Record); return got == want }) {
			t.Fatalf("with splits of %d, set aside %v, want %v", splitSize, got, bad)
		}
	}
}

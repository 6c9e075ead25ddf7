// Package plan holds what the coordinator and its tasks tell each other through
// the store: the plan of a job, and a manifest for each finished task.
//
// Both are gob, which unlike JSON keeps file names that are not UTF-8. Only the
// version of mrhost that wrote them reads them.
package plan

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"time"

	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/input"
	"github.com/mrhost/mrhost/internal/jobfile"
	"github.com/mrhost/mrhost/internal/store"
	"github.com/mrhost/mrhost/internal/version"
	"github.com/mrhost/mrhost/internal/watch"
)

// A Plan is all that a task needs to know. Tasks are numbered from 0: first the
// map tasks, then a reduce task for each partition.
type Plan struct {
	Job     jobfile.Job
	Start   time.Time // what the guests' clocks show at first
	Modules [watch.Roles]Module
	Files   []input.File
	Maps    [][]Range // what each map task reads
	Parts   string    // the folder for part files
	Trial   *Trial    // nil in a real run
}

// A Trial maps only a few records, and writes what happens to them to the file
// TraceName among the parts.
type Trial struct {
	Records   int64
	Offset    int64 // of the first record, in the plan's only file
	HasOffset bool
}

// TraceName is the name of a trial's trace.
const TraceName = "trace"

// A Module is WebAssembly in the store.
type Module struct {
	SHA256   string // empty if the role has no module
	CacheDir string // holds its native code

	// As in sandbox.Config.
	Script     string
	Args       []string
	Env, Files map[string]string
}

// File returns the module's name in the store.
func (m *Module) File() string { return m.SHA256 + ".wasm" }

// Tasks returns the number of tasks.
func (p *Plan) Tasks() int {
	if p.Job.MapOnly() {
		return len(p.Maps)
	}
	return len(p.Maps) + p.Job.Partitions
}

// Step returns the job's step for a role.
func (p *Plan) Step(role watch.Role) jobfile.Step {
	return [watch.Roles]jobfile.Step{watch.Map: p.Job.Map, watch.Combine: p.Job.Combine, watch.Reduce: p.Job.Reduce}[role]
}

const planName = "plan"

// Save writes the plan to a store.
func (p *Plan) Save(st store.Store) error { return save(st, planName, p) }

// Load reads the plan of a store.
func Load(st store.Store) (*Plan, error) { return load[Plan](st, planName) }

// header starts every plan and manifest.
var header = "mrhost " + version.Number + "\n"

func save(st store.Store, name string, value any) error {
	buf := bytes.NewBufferString(header)
	if err := gob.NewEncoder(buf).Encode(value); err != nil {
		return err
	}
	return st.Put(name, buf.Bytes())
}

func load[T any](st store.Store, name string) (*T, error) {
	data, err := st.Get(name)
	if err != nil {
		return nil, err
	}
	data, ok := bytes.CutPrefix(data, []byte(header))
	if !ok {
		return nil, diag.New("another version of mrhost wrote this run's %s", name).
			Fix("The program was replaced while it ran. Run the job again.")
	}
	value := new(T)
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(value); err != nil {
		return nil, fmt.Errorf("reading this run's %s: %w", name, err)
	}
	return value, nil
}

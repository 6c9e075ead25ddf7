// Package task runs one map or reduce task.
//
// Every way of running a job has the same contract: given a store with a plan
// in it and a task number, read from the store and write to the store. A task
// writes under names unique to its attempt, and last of all its manifest.
package task

import (
	"crypto/rand"
	"fmt"
	"slices"
	"sync"

	"github.com/mrhost/mrhost/internal/output"
	"github.com/mrhost/mrhost/internal/plan"
	"github.com/mrhost/mrhost/internal/runfile"
	"github.com/mrhost/mrhost/internal/sandbox"
	"github.com/mrhost/mrhost/internal/store"
	"github.com/mrhost/mrhost/internal/watch"
)

// An Order asks for one attempt at a task.
type Order struct {
	Task int
	// OneByOne gives guests one record in each batch. It tells a batch of slow
	// records from one record that passes the timeout.
	OneByOne bool
}

// A Runner runs the tasks of one plan, one at a time.
type Runner struct {
	store   store.Store
	plan    *plan.Plan
	board   *watch.Board
	modules [watch.Roles]*sandbox.Module // each loaded at its first use
	runs    []runfile.Run                // of all map tasks, once a reduce task has read them
	cuts    []runfile.Slice              // of those runs, for the range partitioner
}

// NewRunner returns a runner for the plan in a store. It shows on the board
// where its guests are.
func NewRunner(st store.Store, board *watch.Board) (*Runner, error) {
	p, err := plan.Load(st)
	if err != nil {
		return nil, err
	}
	return &Runner{store: st, plan: p, board: board}, nil
}

// Run makes one attempt at a task. If it returns nil, the manifest exists.
func (r *Runner) Run(order Order) (err error) {
	a := &attempt{
		Runner:   r,
		Order:    order,
		name:     fmt.Sprintf("task-%d-%s", order.Task, rand.Text()[:10]),
		manifest: plan.Manifest{UserCounters: plan.UserCounters{}},
	}
	switch {
	case order.Task >= len(r.plan.Maps):
		err = a.runReduce(order.Task - len(r.plan.Maps))
	case r.plan.Trial != nil:
		err = a.runTrial(r.plan.Trial)
	default:
		err = a.runMap()
	}
	if err != nil {
		return err
	}
	a.manifest.Log = a.log.String()
	return a.manifest.Save(r.store, order.Task)
}

func (r *Runner) module(role watch.Role) (*sandbox.Module, error) {
	if r.modules[role] == nil {
		m := r.plan.Modules[role]
		wasm, err := r.store.Get(m.File())
		if err != nil {
			return nil, err
		}
		if r.modules[role], err = sandbox.Compile(wasm, m.CacheDir); err != nil {
			return nil, err
		}
	}
	return r.modules[role], nil
}

// An attempt is one run of a task.
type attempt struct {
	*Runner
	Order
	name     string // starts the name of each file that it writes
	manifest plan.Manifest
	trace    *trace // nil unless this is the map task of a trial

	// mu guards log and manifest.UserCounters: a combiner runs beside the mapper.
	mu  sync.Mutex
	log tail
}

const lineBreaks = `some pairs hold a line break, so the output has more lines than pairs; the output_format "csv" or "pairs" keeps them apart`

// writePart adds a part file to the task's result, filled by write.
func (a *attempt) writePart(write func(*output.Writer) error) error {
	name := fmt.Sprintf("%s-%d", a.name, len(a.manifest.Parts))
	part, err := output.CreatePart(a.store, name, a.plan.Job.Style)
	if err != nil {
		return err
	}
	defer part.Abandon()
	if err := write(part.Writer); err != nil {
		return err
	}
	draft, err := part.Finish()
	if err != nil {
		return err
	}
	a.manifest.Parts = append(a.manifest.Parts, draft.File)
	a.manifest.Counters[plan.OutputRecords] += part.Pairs
	if part.HasLineBreaks() && !slices.Contains(a.manifest.Warnings, lineBreaks) {
		a.manifest.Warnings = append(a.manifest.Warnings, lineBreaks)
	}
	return nil
}

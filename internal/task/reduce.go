package task

import (
	"errors"

	"github.com/mrhost/mrhost/internal/output"
	"github.com/mrhost/mrhost/internal/plan"
	"github.com/mrhost/mrhost/internal/reduce"
	"github.com/mrhost/mrhost/internal/runfile"
	"github.com/mrhost/mrhost/internal/watch"
)

// minMergeMemory is what a merge may hold even if sort_buffer is less.
const minMergeMemory = 8 << 20

func (a *attempt) runReduce(partition int) error {
	runs, err := a.mapRuns()
	if err != nil {
		return err
	}
	pairs, err := runfile.OpenPartition(a.store, runs, partition, int(max(a.plan.Job.SortBuffer, minMergeMemory)), a.name+".merge")
	if err != nil {
		return err
	}
	err = a.writePart(func(part *output.Text) error {
		if a.plan.Job.Reduce.IsModule() {
			return a.reduceByModule(pairs, partition, part)
		}
		return a.reduceByBuiltin(pairs, part)
	})
	return errors.Join(err, pairs.Close())
}

// mapRuns returns the runs of all map tasks, in input order.
func (r *Runner) mapRuns() ([]runfile.Run, error) {
	if r.runs == nil {
		runs := []runfile.Run{}
		for task := range r.plan.Maps {
			manifest, err := plan.LoadManifest(r.store, task)
			if err != nil {
				return nil, err
			}
			runs = append(runs, manifest.Runs...)
		}
		r.runs = runs
	}
	return r.runs, nil
}

func (a *attempt) reduceByModule(pairs *runfile.Partition, partition int, part *output.Text) error {
	in := newGroups(pairs.Merge())
	g := a.newGuest(watch.Reduce, in, addFunc(part.Add), int64(partition))
	err := g.run()
	a.manifest.Counters[plan.ReduceInputGroups] = in.count
	return err
}

// reduceByBuiltin runs a built-in reducer. If the job has a combiner of another
// kind, that first runs once more over everything: so the result does not show
// how often it ran before.
func (a *attempt) reduceByBuiltin(pairs *runfile.Partition, part *output.Text) error {
	reducer, combiner := a.plan.Job.Reduce.Builtin, a.plan.Combiner()
	var sink reduce.Sink = part
	if reducer != combiner {
		sink = reduce.Values(reducer, sink)
	}
	sink = reduce.Partials(combiner, sink)

	in := newGroups(pairs.Merge())
	var err error
	if a.plan.Job.Combine.IsModule() {
		err = a.combine(in, pairs.Merge(), sink)
	} else {
		err = in.copyTo(sink)
	}
	if err != nil {
		return err
	}
	a.manifest.Counters[plan.ReduceInputGroups] = in.count
	return sink.Flush()
}

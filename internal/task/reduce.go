package task

import (
	"errors"

	"github.com/mrhost/mrhost/internal/keys"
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
	pairs, err := runfile.OpenPartition(a.store, runs, a.slice(partition), int(max(a.plan.Job.SortBuffer, minMergeMemory)), a.name+".merge")
	if err != nil {
		return err
	}
	err = a.writePart(func(part *output.Writer) error {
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

// slice returns the part of the map tasks' runs that is a partition's.
func (r *Runner) slice(partition int) runfile.Slice {
	if r.plan.Job.Partitioner != keys.Range {
		return runfile.Slice{Partition: partition}
	}
	if r.cuts == nil {
		r.cuts = runfile.Cuts(r.runs, r.plan.Job.Partitions)
	}
	return r.cuts[partition]
}

func (a *attempt) reduceByModule(pairs *runfile.Partition, partition int, part *output.Writer) error {
	in := newGroups(a.restored(pairs.Merge()), a.plan.Job.Order)
	g := a.newGuest(watch.Reduce, in, addFunc(part.Add), int64(partition))
	err := g.run()
	a.manifest.Counters[plan.ReduceInputGroups] = in.count
	return err
}

// reduceByBuiltin runs a built-in reducer. If the job has a combiner of another
// kind, that first runs once more over everything: so the result does not show
// how often it ran before.
func (a *attempt) reduceByBuiltin(pairs *runfile.Partition, part *output.Writer) error {
	job := &a.plan.Job
	sink := reduce.Partials(job.Reduce.Builtin, job.Order, part)
	if combiner := a.plan.Combiner(); combiner != job.Reduce.Builtin {
		sink = reduce.Partials(combiner, keys.Order{}, reduce.Values(job.Reduce.Builtin, job.Order, part))
	}

	in := newGroups(a.restored(pairs.Merge()), job.Order)
	var err error
	if job.Combine.IsModule() {
		err = a.combine(&groupCursor{groups: in}, a.restored(pairs.Merge()), addFunc(sink.Add))
	} else {
		err = in.copyTo(sink)
	}
	if err != nil {
		return err
	}
	a.manifest.Counters[plan.ReduceInputGroups] = in.count
	return sink.Flush()
}

// A groupCursor walks groups as a cursor, so that they are still counted.
type groupCursor struct {
	*groups
	started bool
}

func (c *groupCursor) Next() bool {
	if c.started {
		c.advance()
	}
	c.started = true
	return c.hasNext
}

func (c *groupCursor) Pair() (key, value []byte) { return c.next.key, c.next.value }
func (c *groupCursor) Err() error                { return c.err() }

package task

import (
	"cmp"
	"time"

	"github.com/mrhost/mrhost/internal/keys"
	"github.com/mrhost/mrhost/internal/observe"
	"github.com/mrhost/mrhost/internal/output"
	"github.com/mrhost/mrhost/internal/plan"
	"github.com/mrhost/mrhost/internal/reduce"
	"github.com/mrhost/mrhost/internal/runfile"
	"github.com/mrhost/mrhost/internal/watch"
)

// minMergeMemory is what a merge may hold even if sort_buffer is less.
const minMergeMemory = 8 << 20

func (r *Runner) mergeMemory() int { return int(max(r.plan.Job.SortBuffer, minMergeMemory)) }

func (a *attempt) runReduce(partition int) error {
	start := time.Now()
	pairs, err := a.openPartition(partition)
	if err != nil {
		return err
	}
	in := newGroups(a.restored(pairs.Merge()), a.plan.Job.Order)
	in.board = a.board
	a.spend(observe.Merge, start)
	err = a.writePart(func(part *output.PartFile) error {
		if a.plan.Job.Reduce.IsModule() {
			return a.newGuest(watch.Reduce, in, addFunc(part.Add), int64(partition)).run()
		}
		start := time.Now()
		err := a.reduceByBuiltin(pairs, in, part.Writer)
		a.spend(observe.Merge, start.Add(part.WriteTime()))
		a.manifest.Profile.Times[observe.Write] += part.WriteTime()
		return err
	})
	m := &a.manifest
	m.Partition, m.Fingerprint = partition, a.shuffle.Fingerprint
	m.Counters[plan.ReduceInputGroups], m.Taken, m.Load, m.Heaviest = in.count, in.load.Bytes, in.load, in.heaviest.keys
	return cmp.Or(err, pairs.Close())
}

// openPartition opens the part of the map tasks' runs that is a partition's.
func (a *attempt) openPartition(partition int) (_ *runfile.Partition, err error) {
	job := &a.plan.Job
	if a.shuffle == nil {
		if a.shuffle, err = plan.LoadShuffle(a.store); err != nil {
			return nil, err
		}
		if job.Partitioner == keys.Range {
			a.cuts = runfile.Cuts(a.shuffle.Runs, job.Partitions)
		}
	}
	slice := runfile.Slice{Partition: partition}
	if job.Partitioner == keys.Range {
		slice = a.cuts[partition]
	}
	return runfile.OpenPartition(a.store, a.shuffle.Runs, slice, a.mergeMemory(), a.name+".merge")
}

// reduceByBuiltin runs a built-in reducer. If the job has a combiner of another
// kind, that first runs once more over everything: so the result does not show
// how often it ran before.
func (a *attempt) reduceByBuiltin(pairs *runfile.Partition, in *groups, part *output.Writer) error {
	job := &a.plan.Job
	sink := reduce.Partials(job.Reduce.Builtin, job.Order, part)
	if combiner := a.plan.Combiner(); combiner != job.Reduce.Builtin {
		sink = reduce.Partials(combiner, keys.Order{}, reduce.Values(job.Reduce.Builtin, job.Order, part))
	}

	var err error
	if job.Combine.IsModule() {
		err = a.combine(&groupCursor{groups: in}, a.restored(pairs.Merge()), addFunc(sink.Add))
	} else {
		err = in.copyTo(sink)
	}
	if err != nil {
		return err
	}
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

package task

import (
	"github.com/mrhost/mrhost/collector"
	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/keys"
	"github.com/mrhost/mrhost/internal/plan"
	"github.com/mrhost/mrhost/internal/reduce"
	"github.com/mrhost/mrhost/internal/runfile"
)

// mapToRuns sorts the pairs of all splits into one file of runs.
func (a *attempt) mapToRuns(in *splits) error {
	job := &a.plan.Job
	partitions := job.Partitions
	if job.Partitioner == keys.Range {
		partitions = 1 // the reduce tasks cut it
	}
	file, err := runfile.Create(a.store, a.name+".runs", partitions)
	if err != nil {
		return err
	}
	if partitions < job.Partitions {
		file.IndexKeys(job.Partitions, job.Order.StoredGroup)
	}
	s := &spiller{attempt: a, file: file, partition: job.Order.Partitioner(job.Partitioner, partitions)}
	err = s.collect(in)
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}

// A spiller writes a map task's spills as runs.
type spiller struct {
	*attempt
	file      *runfile.Writer
	partition func(key []byte) int
}

func (s *spiller) collect(in *splits) error {
	c, err := collector.New(collector.Options{
		Size:      s.plan.Job.SortBuffer,
		SpillAt:   s.plan.Job.SpillAt,
		Partition: s.partition,
		Combine:   s.plan.Combiner(),
		Spill:     s.spill,
	})
	if err != nil {
		return diag.From(err).Fix("Lower sort_buffer.")
	}
	defer c.Close()
	to := s.checked(s.storing(c))
	for in.begin() {
		if err := s.mapSplit(in, to); err != nil {
			return err
		}
	}
	if err := in.err(); err != nil {
		return err
	}
	return c.Flush()
}

// storing returns a destination that gives to another each key in its stored form.
func (s *spiller) storing(to destination) destination {
	order := s.plan.Job.Order
	if order.Plain() {
		return to
	}
	var stored []byte
	return addFunc(func(key, value []byte) (err error) {
		if stored, err = order.Store(stored[:0], key); err != nil {
			return err
		}
		return to.Add(stored, value)
	})
}

// checked adds the reducer's check of each value, if the collector does not make
// it. Here the record is still known, and after the sort it is not.
func (s *spiller) checked(c destination) destination {
	fold := reduce.NewFold(s.plan.Job.Reduce.Builtin)
	if fold == nil || s.plan.Job.Reduce.Builtin == s.plan.Combiner() {
		return c
	}
	return addFunc(func(key, value []byte) error {
		if _, err := fold.Partial(key, value); err != nil {
			return err
		}
		return c.Add(key, value)
	})
}

// minCombine is the fewest pairs for which a combiner module is started. An
// instance costs milliseconds.
const minCombine = 1024

// spill runs on the collector's goroutine, beside the mapper.
func (s *spiller) spill(sorted *collector.Spill) error {
	run := reduce.Partials(s.plan.Combiner(), keys.Order{}, runSink{s})
	if s.plan.Job.Combine.IsModule() && sorted.Len() >= minCombine {
		open := func() cursor { return s.restored(&spillCursor{Spill: sorted}) }
		if err := s.combine(open(), open(), s.storing(addFunc(run.Add))); err != nil {
			return err
		}
	} else {
		for i := range sorted.Len() {
			if err := run.Add(sorted.Pair(i)); err != nil {
				return err
			}
		}
	}
	return run.Flush()
}

// A runSink writes sorted pairs as one run.
type runSink struct{ *spiller }

func (r runSink) Add(key, value []byte) error {
	r.manifest.Counters[plan.SpilledRecords]++
	return r.file.Add(r.partition(key), key, value)
}

func (r runSink) Flush() error {
	run, err := r.file.EndRun()
	r.manifest.Runs = append(r.manifest.Runs, run)
	r.manifest.Counters[plan.Spills]++
	return err
}

// A spillCursor walks a spill.
type spillCursor struct {
	*collector.Spill
	taken int
}

func (c *spillCursor) Next() bool {
	c.taken++
	return c.taken <= c.Len()
}

func (c *spillCursor) Pair() (key, value []byte) { return c.Spill.Pair(c.taken - 1) }
func (c *spillCursor) Err() error                { return nil }

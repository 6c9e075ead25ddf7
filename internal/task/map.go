package task

import (
	"errors"
	"fmt"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/output"
	"github.com/mrhost/mrhost/internal/plan"
	"github.com/mrhost/mrhost/internal/reduce"
	"github.com/mrhost/mrhost/internal/sandbox"
	"github.com/mrhost/mrhost/internal/watch"
	"github.com/mrhost/mrhost/reader"
)

// A destination takes the pairs that a task makes, singly or in frames.
type destination interface {
	Add(key, value []byte) error
	AddFrames(frames []byte) (pairs int, err error)
}

// addFunc makes a destination of a function that takes one pair.
type addFunc func(key, value []byte) error

func (f addFunc) Add(key, value []byte) error          { return f(key, value) }
func (f addFunc) AddFrames(frames []byte) (int, error) { return abi.EachPair(frames, f) }

func (a *attempt) runMap() error {
	in := newSplits(a.plan, a.plan.Maps[a.Task])
	defer in.close()
	return a.mapAll(in)
}

func (a *attempt) mapAll(in *splits) (err error) {
	if a.plan.Job.MapOnly() {
		err = a.mapToParts(in)
	} else {
		err = a.mapToRuns(in)
	}
	a.manifest.Counters[plan.MapInputRecords] = in.records
	if err != nil {
		return a.addLine(err)
	}
	return nil
}

// mapToParts writes the pairs of each split to a part file, as they come.
func (a *attempt) mapToParts(in *splits) error {
	for in.begin() {
		if err := a.writePart(func(part *output.Text) error { return a.mapSplit(in, addFunc(part.Add)) }); err != nil {
			return err
		}
	}
	return in.err()
}

// mapSplit maps the records of one split.
func (a *attempt) mapSplit(in *splits, to destination) error {
	to = a.trace.pairs(to)
	if !a.plan.Job.Map.IsModule() {
		return a.passThrough(in, to)
	}
	module, err := a.module(watch.Map)
	for first := in.peek(); first != nil && err == nil; first = in.peek() {
		g := a.newGuest(watch.Map, in, to, in.current)
		g.seed, g.trace = fmt.Sprint(a.plan.Files[first.file].Name, "\x00", first.mark), a.trace
		if module.Kind() == sandbox.Streaming {
			g.in = oneFile{in, first.file} // it learns of its file from the environment
		}
		err = g.run()
		a.manifest.Counters[plan.MapOutputRecords] += g.pairs
	}
	return err
}

// passThrough is the mapper of a job that has none.
func (a *attempt) passThrough(in *splits, to destination) error {
	pairs := int64(0)
	for r := in.peek(); r != nil; r = in.peek() {
		file := &a.plan.Files[r.file]
		a.trace.record(file.Name, r)
		key, value := r.key, r.value
		if file.Format == reader.Lines {
			key, value = value, nil
		}
		if err := to.Add(key, value); err != nil {
			if _, ok := errors.AsType[reduce.NumberError](err); ok {
				return diag.From(err).At(diag.Offset(file.Name, r.mark))
			}
			return err
		}
		pairs++
		in.advance()
	}
	a.manifest.Counters[plan.MapOutputRecords] += pairs
	return in.err()
}

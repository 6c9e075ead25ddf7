package task

import (
	"bytes"
	"fmt"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/internal/csvrow"
	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/keys"
	"github.com/mrhost/mrhost/internal/output"
	"github.com/mrhost/mrhost/internal/plan"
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
		return a.locate(err)
	}
	if in.warning != nil {
		a.manifest.Warnings = append(a.manifest.Warnings, in.warning.Error())
	}
	return nil
}

// mapToParts writes the pairs of each split to a part file, as they come.
func (a *attempt) mapToParts(in *splits) error {
	for in.begin() {
		if err := a.writePart(func(part *output.Writer) error { return a.mapSplit(in, addFunc(part.Add)) }); err != nil {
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
	var pairs int64
	var joined []byte
	for r := in.peek(); r != nil; r = in.peek() {
		file := &a.plan.Files[r.file]
		a.trace.record(file, r)
		key, value := r.key, r.value
		var err error
		switch file.Format {
		case reader.Lines, reader.JSONL, reader.Fixed:
			key, value = value, nil
		case reader.CSV:
			joined, err = joinCells(joined[:0], value)
			key, value = keys.Cut(joined, len(a.plan.Job.Order.Fields))
		}
		if err == nil {
			err = to.Add(key, value)
		}
		if err != nil {
			if diag.IsBadPair(err) {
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

// joinCells appends the cells of a csv record, with tabs between them.
func joinCells(dst, cells []byte) ([]byte, error) {
	for cell := range csvrow.Cells(cells) {
		if bytes.IndexByte(cell, '\t') >= 0 {
			return nil, diag.BadPair(diag.New("a cell holds a tab, which would pass for the end of a field").Note("cell", diag.Excerpt(cell)).
				Fix("Remove the tab, or read the cells with a mapper."))
		}
		dst = append(append(dst, cell...), '\t')
	}
	return dst[:len(dst)-1], nil
}

package task

import (
	"errors"
	"slices"

	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/input"
	"github.com/mrhost/mrhost/internal/plan"
	"github.com/mrhost/mrhost/reader"
)

// maxTrialScan is how far a trial reads to find a place. It has to answer at once.
const maxTrialScan = 64 << 20

// locate completes an error whose place is an offset in the input. No split
// knows how many lines come before it, so that takes a read from the start.
func (a *attempt) locate(err error) error {
	e, ok := errors.AsType[*diag.Error](err)
	if !ok || !e.Place.HasOffset || a.plan.Trial != nil && e.Place.Offset > maxTrialScan {
		return err
	}
	i := slices.IndexFunc(a.plan.Maps[a.Task], func(r plan.Range) bool { return a.plan.Files[r.File].Name == e.Place.File })
	if i < 0 {
		return err
	}
	r := a.plan.Maps[a.Task][i]
	file := &a.plan.Files[r.File]
	opts := file.Options(&a.plan.Job)
	switch file.Format {
	case reader.Fixed, reader.Whole, reader.Pairs:
		return e
	case reader.CSV:
		// After a bad row, a range may have begun in the wrong place. Then that
		// row is to blame.
		if r.Start > 0 {
			if _, _, earlier := readUpTo(file, opts, e.Place.Offset); earlier != nil {
				e = diag.From(earlier)
			}
		}
		opts.Separator = ""
	}

	opts.Format = reader.Lines
	line, text, _ := readUpTo(file, opts, e.Place.Offset)
	e.Place.Line = line
	if isRecord := func(n diag.Note) bool { return n.Label == "record" }; text != "" && !e.Place.Batch && !slices.ContainsFunc(e.Notes, isRecord) {
		e.Notes = slices.Insert(e.Notes, 0, diag.Note{Label: "record", Text: text})
	}
	return e
}

// readUpTo returns the number of the record at an offset and an excerpt of it, or
// 0 if there is none. The error is that of an earlier record.
func readUpTo(file *input.File, opts reader.Options, offset int64) (number int64, text string, err error) {
	r, err := file.Open(opts)
	if err != nil {
		return 0, "", err
	}
	defer r.Close()
	for number = 1; r.Next() && r.Mark() < offset; {
		number++
	}
	switch {
	case r.Mark() < offset:
		return 0, "", r.Err()
	case r.Mark() > offset:
		return 0, "", nil
	case r.Err() != nil:
		return number, "", nil //nolint:nilerr // the caller has this record's error
	}
	return number, diag.Excerpt(r.Value()), nil
}

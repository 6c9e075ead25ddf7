package task

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/input"
	"github.com/mrhost/mrhost/internal/plan"
	"github.com/mrhost/mrhost/internal/sandbox"
	"github.com/mrhost/mrhost/internal/watch"
	"github.com/mrhost/mrhost/reader"
)

// describe returns the error for something that a guest did at a position. It
// names the batch and blames no one record: any of them may be at fault, or
// none.
func describe(p *plan.Plan, role watch.Role, at *watch.Position, did string) *diag.Error {
	e := diag.New("the %s %s ", role.Noun(), did)
	if role == watch.Map {
		e.In(p.Files[at.File].Name)
	}
	first, last := diag.Excerpt(at.FirstKey.Bytes()), diag.Excerpt(at.LastKey.Bytes())
	switch {
	case at.Stage == watch.SetUp:
		e.Summary += "in set-up"
	case at.Stage == watch.CleanUp:
		e.Summary += "in clean-up"
	case role == watch.Map && at.Records == 1:
		e.At(diag.Offset(e.Place.File, at.Mark)).Summary += "at this record"
	case role == watch.Map:
		e.At(diag.Offset(e.Place.File, at.Mark)).Summary += fmt.Sprintf("in the batch of %d records that starts here", at.Records)
	case first == last:
		e.Summary += fmt.Sprintf(`at the key "%s"`, first)
	default:
		e.Summary += fmt.Sprintf(`in the batch of keys from "%s" to "%s"`, first, last)
	}
	return e
}

func (g *guest) fault(format string, args ...any) *diag.Error {
	return describe(g.plan, g.role, &g.watch.Position, fmt.Sprintf(format, args...))
}

func (g *guest) crashed(crash *sandbox.Crash) error {
	e := g.fault("crashed")
	if crash.OutOfMemory {
		e = g.fault("needed more than module_memory (%s)", diag.Size(g.plan.Job.ModuleMemory)).
			Fix("Raise module_memory, or make the module hold less.")
	}
	if crash.Message != "" {
		return e.Note("message", crash.Message).Note("module", g.output.excerpt())
	}
	return e.Note("cause", crash.Reason).Note("module", g.output.excerpt()).Note("stack", crash.Stack)
}

func (g *guest) leftInput() error {
	return g.fault("ended with input unread").Note("module", g.output.excerpt()).
		Fix("A module must read all its records: with an SDK, call its map or reduce function; without, read standard input to its end.")
}

// TimedOut returns the error for a guest that was killed at a position because
// it passed the job's timeout.
func TimedOut(p *plan.Plan, role watch.Role, at *watch.Position) error {
	return describe(p, role, at, fmt.Sprintf("ran for longer than timeout (%v)", p.Job.Timeout)).
		Fix("Look for an endless loop in the module. If it needs that long, raise timeout.")
}

func (g *guest) rejected(mark int64, reason string) error {
	file := g.watch.Position.File
	line, text := locate(g.plan, file, mark)
	e := diag.New("the mapper rejected the record").At(diag.Offset(g.plan.Files[file].Name, mark))
	e.Place.Line = line
	return e.Note("record", text).Note("reason", reason).Fix("Correct the record, or have the mapper skip it.")
}

// addLine adds the line to an error whose place is an offset in the input.
func (a *attempt) addLine(err error) error {
	if e, ok := errors.AsType[*diag.Error](err); ok && e.Place.HasOffset && e.Place.Line == 0 {
		if file := slices.IndexFunc(a.plan.Files, func(f input.File) bool { return f.Name == e.Place.File }); file >= 0 {
			e.Place.Line, _ = locate(a.plan, file, e.Place.Offset)
		}
	}
	return err
}

// maxTrialScan is how far a trial reads to find a line. It has to answer at once.
const maxTrialScan = 64 << 20

// locate reads a file from its start, because no split knows how many lines come
// before it. It returns the number of the record at an offset and an excerpt of
// it, or 0 if it cannot get that far.
func locate(p *plan.Plan, file int, offset int64) (line int64, text string) {
	if p.Trial != nil && offset > maxTrialScan {
		return 0, ""
	}
	f, err := openInput(p, plan.Range{File: file}, reader.Lines)
	if err != nil {
		return 0, ""
	}
	defer f.close()
	for line = 1; f.Next() && f.Mark() < offset; {
		line++
	}
	switch {
	case f.Mark() != offset:
		return 0, ""
	case f.Err() != nil:
		return line, ""
	}
	return line, diag.Excerpt(f.Value())
}

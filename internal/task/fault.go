package task

import (
	"fmt"

	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/plan"
	"github.com/mrhost/mrhost/internal/sandbox"
	"github.com/mrhost/mrhost/internal/watch"
)

// describe returns the error for something that a guest did at a position. It
// names the batch and blames no one record: any of them may be at fault, or
// none.
func describe(p *plan.Plan, role watch.Role, at *watch.Position, did string) *diag.Error {
	e := diag.New("the %s %s ", role.Noun(), did)
	if role == watch.Map {
		e.Place.File = p.Files[at.File].Name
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
		e.Place.Batch = true
		e = e.Fix("To find the record, run mrhost try with --at this file and offset, and -n %d.", at.Records)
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
	return diag.New("the mapper rejected the record").At(diag.Offset(g.plan.Files[g.watch.Position.File].Name, mark)).
		Note("reason", reason).Fix("Correct the record, or have the mapper skip it.")
}

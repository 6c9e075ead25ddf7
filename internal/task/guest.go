package task

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/reduce"
	"github.com/mrhost/mrhost/internal/sandbox"
	"github.com/mrhost/mrhost/internal/watch"
)

// batchSize bounds a batch of more than one record, so that it stays in cache.
const batchSize = 64 << 10

// A record is one record for a guest.
type record struct {
	key, value []byte
	mark       int64
	file       int // a mapper's file, as an index into the plan's
}

// A feed is the input of one instance.
type feed interface {
	// peek returns the next record, or nil at the end or after an error. The
	// record is good until advance.
	peek() *record
	advance()
	err() error
}

// A guest is the host's side of one instance. It implements sandbox.Host.
type guest struct {
	*attempt
	role watch.Role
	in   feed
	to   destination
	seed string

	watch *watch.Guest
	marks []int64 // of the last batch
	pairs int64   // emitted so far

	output tail // what it has logged
}

// newGuest prepares an instance. Instances of one job and role differ in their
// random bytes only if their seeds do.
func (a *attempt) newGuest(role watch.Role, in feed, to destination, seed string) *guest {
	return &guest{attempt: a, role: role, in: in, to: to, seed: seed, watch: a.board.Guest(role)}
}

func (g *guest) run() error {
	module, err := g.module(g.role)
	if err != nil {
		return err
	}
	g.watch.Position = watch.Position{Stage: watch.SetUp}
	if first := g.in.peek(); first != nil {
		g.watch.Position.File = first.file
	}
	g.watch.NewSpan()
	g.watch.Resume()
	m := &g.plan.Modules[g.role]
	err = module.Run(sandbox.Config{
		Host:   g,
		Log:    &g.output,
		Memory: g.plan.Job.ModuleMemory,
		Start:  g.plan.Start,
		Seed:   strings.Join([]string{g.plan.Job.Name, g.role.String(), g.seed}, "\x00"),
		Script: m.Script,
		Args:   m.Args,
		Env:    m.Env,
		Files:  m.Files,
	})
	g.watch.Pause()

	if crash, ok := errors.AsType[*sandbox.Crash](err); ok {
		return g.crashed(crash)
	} else if err != nil {
		return err
	}
	if g.in.peek() != nil {
		return g.fault("ended with input unread").Note("module", g.output.excerpt()).
			Fix("A module must call read until that returns 0. In Go, main must call mr.Map or mr.Reduce.")
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.log.addLines(&g.output)
	return g.in.err()
}

func (g *guest) Read(buf []byte) (int, error) {
	g.watch.Pause()
	defer g.watch.Resume()

	at := &g.watch.Position
	r := g.in.peek()
	if r == nil {
		if at.Stage != watch.CleanUp {
			at.Stage, g.marks = watch.CleanUp, nil
			g.newSpan()
		}
		return 0, g.in.err()
	}
	if need := r.frameSize(); need > len(buf) {
		return -need, nil
	}

	at.Stage, at.File, at.Mark = watch.InBatch, r.file, r.mark
	at.FirstKey.Set(r.key)
	limit := min(len(buf), batchSize)
	if g.OneByOne {
		limit = 0
	}
	batch := buf[:0]
	var lastKey []byte
	for g.marks = g.marks[:0]; ; {
		batch = abi.AppendRecord(batch, r.key, r.value, r.mark)
		lastKey = batch[len(batch)-len(r.key)-len(r.value):][:len(r.key)]
		g.marks = append(g.marks, r.mark)
		g.in.advance()
		if r = g.in.peek(); r == nil || r.file != at.File || len(batch)+r.frameSize() > limit {
			break
		}
	}
	at.Records = len(g.marks)
	at.LastKey.Set(lastKey)
	g.newSpan()
	return len(batch), nil
}

func (r *record) frameSize() int { return abi.RecordHeaderSize + len(r.key) + len(r.value) }

func (g *guest) newSpan() {
	g.watch.NewSpan()
	g.output.mark()
}

func (g *guest) Emit(frames []byte) error {
	g.watch.Pause()
	defer g.watch.Resume()

	err := g.checkSizes(frames)
	if err == nil {
		var pairs int
		pairs, err = g.to.AddFrames(frames)
		g.pairs += int64(pairs)
	}
	if errors.Is(err, abi.ErrTorn) {
		return sandbox.Crashf("it passed a torn frame to emit: %v", err)
	}
	if number, ok := errors.AsType[reduce.NumberError](err); ok {
		// The plain error no longer matches, so a mapper that gets its combiner's
		// from the collector passes it on as it is.
		cause := diag.From(number)
		e := g.fault("emitted a bad value").Note("cause", cause.Summary).Fix("%s", cause.Remedy)
		e.Notes = append(e.Notes, cause.Notes...)
		return e
	}
	return err
}

func (g *guest) checkSizes(frames []byte) error {
	limit := g.plan.Job.MaxRecord
	if int64(len(frames)) <= limit {
		return nil
	}
	_, err := abi.EachPair(frames, func(key, value []byte) error {
		if size := len(key) + len(value); int64(size) > limit {
			return g.fault("emitted a pair of %d bytes, more than max_record (%s),", size, diag.Size(limit)).
				Note("key", diag.Excerpt(key)).Fix("Raise max_record, or emit smaller pairs.")
		}
		return nil
	})
	return err
}

func (g *guest) Param(name string) (string, bool) {
	switch {
	case name == "mrhost.role":
		return g.role.String(), true
	case name == "mrhost.file" && g.role == watch.Map:
		return g.plan.Files[g.watch.Position.File].Name, true
	case name == "mrhost.input" && g.role == watch.Map:
		return strconv.Itoa(g.plan.Files[g.watch.Position.File].Entry), true
	case name == "mrhost.partition" && g.role == watch.Reduce:
		return strconv.Itoa(g.Task - len(g.plan.Maps)), true
	}
	value, ok := g.plan.Job.Params[name]
	return value, ok
}

func (g *guest) Count(name []byte, delta int64) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.manifest.UserCounters.Add(name, delta)
}

func (g *guest) Reject(mark int64, reason []byte) error {
	switch {
	case g.role != watch.Map:
		return sandbox.Crashf("it called reject, which only a mapper may: %s", diag.Excerpt(reason))
	case !slices.Contains(g.marks, mark):
		return sandbox.Crashf("it called reject with the mark %d, which is not in its last batch", mark)
	}
	g.watch.Pause()
	return g.rejected(mark, string(reason))
}

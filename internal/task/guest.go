package task

import (
	"errors"
	"fmt"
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
	role   watch.Role
	in     feed
	to     destination
	number int64  // of a mapper's split, or a reducer's partition
	seed   string // of its random bytes, beside the job's name and the role
	trace  *trace // nil unless this is the mapper of a trial

	watch  *watch.Guest
	marks  []int64 // of the last batch
	pairs  int64   // emitted so far
	output tail    // what it has logged
}

func (a *attempt) newGuest(role watch.Role, in feed, to destination, number int64) *guest {
	return &guest{attempt: a, role: role, in: in, to: to, number: number, seed: strconv.FormatInt(number, 10), watch: a.board.Guest(role)}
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
	g.trace.stage("set-up")
	config := g.config()
	finish := func(err error) error { return err }
	if module.Kind() == sandbox.Streaming {
		finish = g.connect(&config).finish
	}

	g.watch.NewSpan()
	g.watch.Resume()
	err = finish(module.Run(config))
	g.watch.Pause()

	if crash, ok := errors.AsType[*sandbox.Crash](err); ok {
		return g.crashed(crash)
	} else if err != nil {
		return err
	}
	if g.in.peek() != nil {
		return g.leftInput()
	}
	if g.trace == nil {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.log.addLines(&g.output)
	}
	return g.in.err()
}

func (g *guest) config() sandbox.Config {
	m := &g.plan.Modules[g.role]
	return sandbox.Config{
		Host:   g,
		Log:    g,
		Memory: g.plan.Job.ModuleMemory,
		Start:  g.plan.Start,
		Seed:   strings.Join([]string{g.plan.Job.Name, g.role.String(), g.seed}, "\x00"),
		Script: m.Script,
		Args:   m.Args,
		Env:    m.Env,
		Files:  m.Files,
	}
}

// Write takes what the guest logs.
func (g *guest) Write(p []byte) (int, error) {
	if g.trace != nil {
		_, _ = g.trace.log.Write(p) // the trace keeps its own error
	}
	return g.output.Write(p)
}

func (g *guest) Read(buf []byte) (int, error) {
	g.watch.Pause()
	defer g.watch.Resume()
	if r := g.in.peek(); r != nil && r.frameSize() > len(buf) {
		return -r.frameSize(), nil
	}
	batch, err := g.nextBatch(buf[:0], len(buf), func(dst []byte, r *record) []byte {
		return abi.AppendRecord(dst, r.key, r.value, r.mark)
	})
	return len(batch), err
}

// nextBatch appends the next record to dst, and more of the same file while
// their frames fit in limit bytes. At the end it appends nothing.
func (g *guest) nextBatch(dst []byte, limit int, encode func([]byte, *record) []byte) ([]byte, error) {
	at := &g.watch.Position
	r := g.in.peek()
	if r == nil {
		if at.Stage != watch.CleanUp {
			at.Stage, g.marks = watch.CleanUp, nil
			g.trace.stage("clean-up")
			g.newSpan()
		}
		return dst, g.in.err()
	}

	at.Stage, at.File, at.Mark = watch.InBatch, r.file, r.mark
	at.FirstKey.Set(r.key)
	g.trace.record(g.plan.Files[r.file].Name, r)
	if limit = min(limit, batchSize); g.OneByOne {
		limit = 0
	}
	for g.marks = g.marks[:0]; ; {
		dst, g.marks = encode(dst, r), append(g.marks, r.mark)
		if g.role != watch.Map {
			at.LastKey.Set(r.key)
		}
		g.in.advance()
		if r = g.in.peek(); r == nil || r.file != at.File || len(dst)+r.frameSize() > limit {
			break
		}
	}
	at.Records = len(g.marks)
	g.newSpan()
	return dst, nil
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
		return strconv.FormatInt(g.number, 10), true
	}
	value, ok := g.plan.Job.Params[name]
	return value, ok
}

func (g *guest) Count(name []byte, delta int64) error {
	if g.trace != nil {
		g.trace.event("count", fmt.Sprintf("%s %+d", diag.Excerpt(name), delta))
	}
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

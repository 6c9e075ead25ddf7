package task

import (
	"bytes"

	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/reduce"
	"github.com/mrhost/mrhost/internal/watch"
)

// A cursor yields sorted pairs: those of a spill, or of a merge. A pair is good
// until the next call of Next.
type cursor interface {
	Next() bool
	Pair() (key, value []byte)
	Err() error
}

// groups is the feed of a combiner or reducer. The mark of each pair is its
// index in its group.
type groups struct {
	pairs   cursor
	next    record // its key is a copy, which outlives the pair
	hasNext bool
	count   int64
}

func newGroups(pairs cursor) *groups {
	g := &groups{pairs: pairs}
	g.advance()
	return g
}

func (g *groups) peek() *record {
	if !g.hasNext {
		return nil
	}
	return &g.next
}

func (g *groups) advance() {
	if g.hasNext = g.pairs.Next(); !g.hasNext {
		return
	}
	var key []byte
	key, g.next.value = g.pairs.Pair()
	if g.count > 0 && bytes.Equal(key, g.next.key) {
		g.next.mark++
		return
	}
	g.next.key, g.next.mark = append(g.next.key[:0], key...), 0
	g.count++
}

func (g *groups) err() error { return g.pairs.Err() }

// copyTo gives all pairs to a sink.
func (g *groups) copyTo(sink reduce.Sink) error {
	for ; g.hasNext; g.advance() {
		if err := sink.Add(g.next.key, g.next.value); err != nil {
			return err
		}
	}
	return g.err()
}

// combine runs the combiner module over in. Its pairs go to sink with no further
// sort, so it must keep the keys and their order. To see that it does, a second
// cursor over the same pairs follows along.
func (a *attempt) combine(in *groups, follower cursor, sink reduce.Sink) error {
	if in.peek() == nil {
		return in.err()
	}
	fold := reduce.NewFold(a.plan.Job.Reduce.Builtin)
	more := follower.Next()
	keep := func(key, value []byte) error {
		for ; more; more = follower.Next() {
			if given, _ := follower.Pair(); !bytes.Equal(given, key) {
				continue
			}
			if fold != nil {
				if _, err := fold.Partial(key, value); err != nil {
					return err
				}
			}
			return sink.Add(key, value)
		}
		if err := follower.Err(); err != nil {
			return err
		}
		return diag.New("the combiner emitted a key that it was not given, or out of order").Note("key", diag.Excerpt(key)).
			Fix("A combiner must keep each group's key, and emit the groups in the order that they came.")
	}
	return a.newGuest(watch.Combine, in, addFunc(keep), 0).run()
}

package runfile

import (
	"bytes"

	"github.com/mrhost/mrhost/internal/keys"
	"github.com/mrhost/mrhost/internal/store"
)

// A Merge yields the pairs of several segments in key order. Of equal keys,
// those of an earlier segment come first.
//
//	for m.Next() {
//		use(m.Pair())
//	}
//	return m.Err()
type Merge struct {
	cursors []cursor
	// tree is a tournament. Cursor i enters at node len(tree)+i, and the parent
	// of node n is n/2. Each node holds the loser of the match played there,
	// and node 0 the winner of all. So a step replays one path, with one
	// comparison for each level.
	tree    []int
	started bool
	err     error
}

func newMerge(st store.Store, segments []segment) *Merge {
	m := &Merge{cursors: make([]cursor, len(segments)), tree: make([]int, len(segments))}
	for i, s := range segments {
		m.cursors[i] = cursor{store: st, rest: s}
	}
	return m
}

// Next advances to the next pair. It returns false at the end or at an error.
func (m *Merge) Next() bool {
	if m.err != nil || len(m.tree) == 0 {
		return false
	}
	if m.started {
		m.replay()
	} else {
		m.started = true
		m.tree[0] = m.play(1)
	}
	return m.err == nil && m.cursors[m.tree[0]].prefix != exhausted
}

// play reads the first pairs below a node, and returns the winner there.
func (m *Merge) play(node int) int {
	if i := node - len(m.tree); i >= 0 {
		if m.err == nil {
			m.err = m.cursors[i].next()
		}
		return i
	}
	winner, loser := m.play(2*node), m.play(2*node+1)
	if m.before(loser, winner) {
		winner, loser = loser, winner
	}
	m.tree[node] = loser
	return winner
}

// replay advances the winner, and finds the next.
func (m *Merge) replay() {
	winner := m.tree[0]
	m.err = m.cursors[winner].next()
	for node := (winner + len(m.tree)) / 2; node > 0; node /= 2 {
		if m.before(m.tree[node], winner) {
			m.tree[node], winner = winner, m.tree[node]
		}
	}
	m.tree[0] = winner
}

func (m *Merge) before(i, j int) bool {
	a, b := &m.cursors[i], &m.cursors[j]
	if a.prefix != b.prefix {
		return a.prefix < b.prefix
	}
	if a.prefix != exhausted && keys.Incomplete(a.prefix) {
		if order := bytes.Compare(a.key, b.key); order != 0 {
			return order < 0
		}
	}
	return i < j
}

// Pair returns the current pair. Its bytes are good until the next call of Next.
func (m *Merge) Pair() (key, value []byte) {
	c := &m.cursors[m.tree[0]]
	return c.key, c.value
}

// Err returns the error that stopped Next, or nil at the end.
func (m *Merge) Err() error { return m.err }

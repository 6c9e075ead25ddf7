// Package watch lets a supervisor see where a worker's guests are.
//
// A guest in an endless loop freezes its whole process, so the worker cannot be
// asked. It writes its position to shared memory before it enters the guest,
// which costs a few stores and no system call.
package watch

import (
	"errors"
	"os"
	"sync/atomic"
	"unsafe"

	"github.com/edsrzf/mmap-go"

	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/offheap"
)

// A Role is the work that a guest does. A worker has at most one guest of each
// role at a time.
type Role int

// The roles.
const (
	Map Role = iota
	Combine
	Reduce
	Roles // their number
)

// String returns the role as a job file and a module name it.
func (r Role) String() string { return [Roles]string{"map", "combine", "reduce"}[r] }

// Noun returns what messages call a guest in this role.
func (r Role) Noun() string { return [Roles]string{"mapper", "combiner", "reducer"}[r] }

// A Stage is a part of a guest's life.
type Stage int

// The stages, in order.
const (
	SetUp Stage = iota
	InBatch
	CleanUp
)

// A Position says what a guest is working on. It holds no pointers.
type Position struct {
	Stage   Stage
	Records int // in the batch

	File int   // a mapper's file, as an index into the plan's
	Mark int64 // of the batch's first record

	FirstKey, LastKey Key // of a combiner's or reducer's batch
}

// A Key is the start of a key, enough for an excerpt.
type Key struct {
	length int
	data   [diag.ExcerptSize]byte
}

// Set stores the start of key.
func (k *Key) Set(key []byte) { k.length = copy(k.data[:], key) }

// Bytes returns what Set stored.
func (k *Key) Bytes() []byte { return k.data[:k.length] }

// A Guest is one guest's part of a [Board].
type Guest struct {
	// Position is the worker's. The supervisor reads it only after the kill.
	Position Position

	span    atomic.Uint64
	running atomic.Bool
}

// NewSpan restarts the guest's clock.
func (g *Guest) NewSpan() { g.span.Add(1) }

// Resume says that the guest's code runs, on the guest's clock.
func (g *Guest) Resume() { g.running.Store(true) }

// Pause says that the guest waits for the host, or has ended.
func (g *Guest) Pause() { g.running.Store(false) }

// Sample returns a number that changes with each new span, and whether the
// guest's code is running.
func (g *Guest) Sample() (span uint64, running bool) {
	return g.span.Load(), g.running.Load()
}

// A Board is a file, mapped by a worker and its supervisor.
type Board struct {
	memory mmap.MMap
}

// Create makes the file for a board, and maps it.
func Create(path string) (*Board, error) {
	if err := os.WriteFile(path, make([]byte, unsafe.Sizeof([Roles]Guest{})), 0o600); err != nil {
		return nil, err
	}
	return Open(path)
}

// Open maps the file of a board.
func Open(path string) (*Board, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	memory, err := mmap.Map(file, mmap.RDWR, 0)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	return &Board{memory}, nil
}

// Guest returns the part for a role. It is good until Close.
func (b *Board) Guest(role Role) *Guest {
	return &offheap.View[Guest](b.memory)[role]
}

// Close unmaps the board.
func (b *Board) Close() error { return b.memory.Unmap() }

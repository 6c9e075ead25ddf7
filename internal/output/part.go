// Package output writes a job's part files, and puts its output folder in
// place all at once.
package output

import (
	"errors"
	"io"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/mrhost/mrhost/internal/store"
)

// A Draft is a finished file in a store that is bound for the output.
type Draft struct {
	store.File
	Sum uint64 // XXH3 of its content
}

// Intact reports whether the file in the store still has its content.
func (p Draft) Intact(st store.Store) bool {
	hash := xxh3.New()
	_, err := io.Copy(hash, store.NewReader(st, p.File))
	return err == nil && hash.Sum64() == p.Sum
}

// A PartFile is a [Writer] to a file of its own.
type PartFile struct {
	*Writer
	file summedFile
}

// CreatePart starts a part file in a store.
func CreatePart(st store.Store, name string, style Style) (*PartFile, error) {
	file, err := store.CreateDurable(st, name)
	if err != nil {
		return nil, err
	}
	p := &PartFile{file: summedFile{to: file, hash: xxh3.New(), File: store.File{Name: name}}}
	if p.Writer, err = NewWriter(&p.file, style); err != nil {
		p.Abandon()
		return nil, err
	}
	return p, nil
}

// Finish completes the file, makes it durable, and closes it.
func (p *PartFile) Finish() (Draft, error) {
	err := errors.Join(p.Close(), p.file.close())
	return Draft{p.file.File, p.file.hash.Sum64()}, err
}

// Abandon closes the file, if Finish has not.
func (p *PartFile) Abandon() {
	_ = p.file.close() // nobody will read it
}

// WriteTime returns how long the store has taken so far.
func (p *PartFile) WriteTime() time.Duration { return p.file.spent }

// A summedFile is a file that keeps track of its size, its checksum and its cost.
type summedFile struct {
	store.File
	to    io.WriteCloser // nil once it is closed
	hash  *xxh3.Hasher
	spent time.Duration
}

func (f *summedFile) Write(p []byte) (int, error) {
	defer f.account(time.Now())
	_, _ = f.hash.Write(p) // it cannot fail
	f.Size += int64(len(p))
	return f.to.Write(p)
}

func (f *summedFile) close() (err error) {
	if f.to != nil {
		defer f.account(time.Now())
		err, f.to = f.to.Close(), nil
	}
	return err
}

func (f *summedFile) account(start time.Time) { f.spent += time.Since(start) }

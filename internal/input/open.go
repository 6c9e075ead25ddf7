package input

import (
	"io"
	"os"
	"sync/atomic"

	"github.com/mrhost/mrhost/internal/jobfile"
	"github.com/mrhost/mrhost/reader"
)

// Options returns the options for reading all of the file.
func (f *File) Options(job *jobfile.Job) reader.Options {
	opts := job.Input[f.Entry].Read
	opts.Format = f.Format
	return opts
}

// An Open is an input file and a reader of it.
type Open struct {
	*reader.Reader
	file *countedFile
}

// Open starts to read the file.
func (f *File) Open(opts reader.Options) (*Open, error) {
	source, err := os.Open(f.Path)
	if err != nil {
		return nil, unreadable(f.Name, err)
	}
	file := &countedFile{ReaderAt: source, Closer: source}
	records, err := reader.Open(f.Name, file, f.Size, opts)
	if err != nil {
		_ = file.Close() // it was only read
		return nil, err
	}
	return &Open{records, file}, nil
}

// Fetched returns how many of the file's stored bytes have been read so far.
// Any goroutine may call it.
func (o *Open) Fetched() int64 { return o.file.fetched.Load() }

// Close closes the reader and the file.
func (o *Open) Close() {
	o.Reader.Close()
	_ = o.file.Close() // it was only read
}

// A countedFile counts what is read from it, which a decompressor may do from a
// goroutine of its own.
type countedFile struct {
	io.ReaderAt
	io.Closer
	fetched atomic.Int64
}

func (f *countedFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.ReaderAt.ReadAt(p, offset)
	f.fetched.Add(int64(n))
	return n, err
}

// Splittable reports whether the file can be read by ranges. It may look at the
// first bytes of a local file.
func (f *File) Splittable(job *jobfile.Job) bool {
	file, err := os.Open(f.Path)
	if err != nil {
		return false // the task that reads it will say why
	}
	defer func() { _ = file.Close() }() // it is only read
	return reader.Splittable(f.Name, file, f.Options(job))
}

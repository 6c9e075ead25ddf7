// Package store keeps the files that pass between tasks: the plan, modules,
// runs and manifests.
//
// It offers only what an object store offers too. A file is written once, from
// start to end, and then read whole or by ranges.
package store

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// A Store holds files under flat names. It is safe for concurrent use.
type Store interface {
	// Create starts a file. Nobody may read it before Close has returned.
	Create(name string) (io.WriteCloser, error)
	// Put writes a file that appears whole or not at all.
	Put(name string, data []byte) error
	// Get reads a whole file.
	Get(name string) ([]byte, error)
	// ReadRange fills p from the given offset. A file that ends sooner is an
	// error.
	ReadRange(name string, p []byte, offset int64) error
	// Remove deletes a file.
	Remove(name string) error
}

// A Folder is a [Store] in an existing folder of the file system.
type Folder string

func (f Folder) path(name string) string {
	return filepath.Join(string(f), name)
}

// Create implements [Store].
func (f Folder) Create(name string) (io.WriteCloser, error) {
	return os.Create(f.path(name))
}

// Put implements [Store].
func (f Folder) Put(name string, data []byte) error {
	tmp, err := os.CreateTemp(string(f), name+".*")
	if err != nil {
		return err
	}
	_, err = tmp.Write(data)
	if err := errors.Join(err, tmp.Close()); err != nil {
		return err
	}
	return os.Rename(tmp.Name(), f.path(name))
}

// Get implements [Store].
func (f Folder) Get(name string) ([]byte, error) {
	return os.ReadFile(f.path(name))
}

// ReadRange implements [Store]. It keeps no file open between calls, so the
// width of a merge does not depend on the limit on open files.
func (f Folder) ReadRange(name string, p []byte, offset int64) error {
	file, err := os.Open(f.path(name))
	if err != nil {
		return err
	}
	_, err = file.ReadAt(p, offset)
	readAhead(file, offset, offset+int64(len(p)))
	if errors.Is(err, io.EOF) {
		err = &os.PathError{Op: "read", Path: file.Name(), Err: io.ErrUnexpectedEOF}
	}
	return errors.Join(err, file.Close())
}

// Remove implements [Store].
func (f Folder) Remove(name string) error {
	return os.Remove(f.path(name))
}

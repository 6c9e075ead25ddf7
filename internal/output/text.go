// Package output writes a job's part files, and puts its output folder in
// place all at once.
package output

import (
	"bytes"
	"errors"
	"os"
)

const (
	writeSize     = 256 << 10 // how much a Text gathers before it writes
	writebackSize = 16 << 20  // and writes before it sets the disk to work
)

// A Text writes a part file of text: key, tab, value and LF for each pair, with
// no tab if the value is empty. Its first error sticks.
type Text struct {
	file *os.File
	buf  []byte
	err  error

	written, onDisk int64 // bytes in the file, and those on their way to the disk

	// Pairs is the number of pairs written.
	Pairs int64
	// lineEnds counts CR and LF, which is faster for a buffer than for each pair.
	lineEnds int64
}

// CreateText starts a part file.
func CreateText(path string) (*Text, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return &Text{file: file}, nil
}

// Add writes a pair.
func (t *Text) Add(key, value []byte) error {
	buf := append(t.buf, key...)
	if len(value) > 0 {
		buf = append(append(buf, '\t'), value...)
	}
	t.buf = append(buf, '\n')
	t.Pairs++
	if len(t.buf) >= writeSize {
		return t.Flush()
	}
	return t.err
}

// Flush writes out what Add has gathered.
func (t *Text) Flush() error {
	if t.err == nil {
		t.lineEnds += int64(bytes.Count(t.buf, []byte{'\n'}) + bytes.Count(t.buf, []byte{'\r'}))
		_, t.err = t.file.Write(t.buf)
	}
	if t.written += int64(len(t.buf)); t.written-t.onDisk >= writebackSize {
		startWriteback(t.file, t.onDisk, t.written-t.onDisk)
		t.onDisk = t.written
	}
	t.buf = t.buf[:0]
	return t.err
}

// Finish makes the file durable, and closes it.
func (t *Text) Finish() error {
	if t.Flush() == nil {
		t.err = t.file.Sync()
	}
	return errors.Join(t.err, t.file.Close())
}

// Abandon closes the file, if Finish has not.
func (t *Text) Abandon() {
	_ = t.file.Close() // nobody will read it
}

// HasLineBreaks reports whether a finished file has a pair that spans lines.
func (t *Text) HasLineBreaks() bool { return t.lineEnds > t.Pairs }

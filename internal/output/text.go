// Package output writes a job's part files, and puts its output folder in
// place all at once.
package output

import (
	"bytes"
	"errors"
	"os"
)

// writeSize is how much a Text gathers before it writes.
const writeSize = 256 << 10

// A Text writes a part file of text: key, tab, value and LF for each pair, with
// no tab if the value is empty. Its first error sticks.
type Text struct {
	file *os.File
	buf  []byte
	err  error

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

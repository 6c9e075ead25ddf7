// Package reader reads the records of a file, or of a byte range of it.
//
// Ranges may be cut anywhere. A record at offset p belongs to the range with
// Start < p ≤ End, and the record at offset 0 to the range that starts at 0.
// So a reader skips the record that its range starts in, and reads past End to
// finish its last one:
//
//	       Start                     End
//	         |                        |
//	... a a a a \n b b b \n c c c c c c c \n d d d ...
//	               ^------- this range ---^
//
// Ranges that tile a file yield just the records of one sequential read.
package reader

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/mrhost/mrhost/internal/diag"
)

// A Format says how a record is cut into a key and a value.
type Format string

const (
	// Lines gives an empty key, and the line as the value.
	Lines Format = "lines"
	// KV gives the line up to its first tab as the key, and the rest as the value.
	KV Format = "kv"
)

// Options select the records to read. The zero value reads all lines.
type Options struct {
	// Format is [Lines] if empty.
	Format Format
	// Separator ends a record; the leftmost match counts first. If it is
	// empty, LF, CRLF and CR each end one.
	Separator string
	// MaxRecord is the length of the longest record allowed, or 0 for any.
	MaxRecord int
	// Start and End bound the range. An End of 0 means the end of the file.
	// Both must be 0 unless the file is [Splittable].
	Start, End int64
}

// A Reader yields records one at a time:
//
//	for r.Next() {
//		use(r.Key(), r.Value(), r.Mark())
//	}
//	return r.Err()
//
// It is not safe for concurrent use.
type Reader struct {
	name    string
	opts    Options
	scan    scanner
	release func()

	key, value []byte
	mark, next int64 // the offsets of this record and the one after it
	err        error // io.EOF after the last record
}

// Open returns a reader for the first size bytes of file. The name appears in
// errors, and its suffix says whether to decompress: .gz, .zst or .bz2. A UTF-8
// byte order mark at offset 0 is dropped.
func Open(name string, file io.ReaderAt, size int64, opts Options) (*Reader, error) {
	if opts.Format != "" && opts.Format != Lines && opts.Format != KV {
		return nil, fmt.Errorf("reader: unknown format %q", opts.Format)
	}
	if (opts.Start != 0 || opts.End != 0) && !Splittable(name) {
		return nil, fmt.Errorf("reader: %s can only be read whole", name)
	}
	if opts.End == 0 {
		opts.End = math.MaxInt64
	}
	if opts.MaxRecord == 0 {
		opts.MaxRecord = math.MaxInt / 4
	}
	r := &Reader{name: name, opts: opts, release: func() {}}
	if err := r.seek(source{name, file, size}); err != nil {
		r.release()
		return nil, err
	}
	return r, nil
}

// seek brings the scanner to the first record of the range.
func (r *Reader) seek(src source) (err error) {
	separator := []byte(r.opts.Separator)
	var from int64
	if r.opts.Start > 0 {
		if from, err = entryPoint(src, r.opts.Start, separator); err != nil {
			return err
		}
	}
	stream, release, err := src.open(from)
	if err != nil {
		return err
	}
	r.release = release
	r.scan = newScanner(stream, from, src.size-from, separator)

	if from == 0 {
		if err := r.skipByteOrderMark(); err != nil {
			return err
		}
	}
	if r.opts.Start == 0 {
		return nil // the first mark stays 0, even after a byte order mark
	}
	// The range before ours reads on to finish its last record, and also takes
	// one that begins exactly at our start.
	for r.next = from; r.next <= r.opts.Start && r.err == nil; r.next = r.scan.offset() {
		r.err = r.scan.skip(r.opts.End)
	}
	return r.Err()
}

var utf8Mark = []byte("\xef\xbb\xbf")

func (r *Reader) skipByteOrderMark() error {
	head, err := r.scan.peek(len(utf8Mark))
	switch {
	case err != nil:
		return err
	case bytes.Equal(head, utf8Mark):
		r.scan.discard(len(utf8Mark))
	case bytes.HasPrefix(head, []byte("\xff\xfe")), bytes.HasPrefix(head, []byte("\xfe\xff")):
		return diag.New("the file is UTF-16, which this version of mrhost cannot read").In(r.name).
			Fix("Save it as UTF-8, or convert it with: iconv -f UTF-16 -t UTF-8")
	}
	return nil
}

// Next advances to the next record. It returns false at the end of the range
// or at an error, and from then on.
func (r *Reader) Next() bool {
	if r.err != nil {
		return false
	}
	if r.mark = r.next; r.mark > r.opts.End {
		r.err = io.EOF
		return false
	}
	line, err := r.scan.next(r.opts.MaxRecord)
	if err != nil {
		r.err = r.explain(err, line)
		return false
	}
	r.value, r.next = line, r.scan.offset()
	if r.opts.Format == KV {
		r.key, r.value = line, line[len(line):]
		if i := bytes.IndexByte(line, '\t'); i >= 0 {
			r.key, r.value = line[:i], line[i+1:]
		}
	}
	return true
}

func (r *Reader) explain(err error, start []byte) error {
	if !errors.Is(err, errTooLong) {
		return err
	}
	return diag.New("the record is longer than max_record (%s)", diag.Size(int64(r.opts.MaxRecord))).
		At(diag.Offset(r.name, r.mark)).
		Note("starts", diag.Excerpt(start[:min(len(start), diag.ExcerptSize)])).
		Fix("Raise max_record, or set record_separator if records do not end at line breaks.")
}

// Key returns the record's key. The bytes are good until the next call of Next.
func (r *Reader) Key() []byte { return r.key }

// Value returns the record's value. The bytes are good until the next call of Next.
func (r *Reader) Value() []byte { return r.value }

// Mark returns the record's offset in the file, counted after decompression.
func (r *Reader) Mark() int64 { return r.mark }

// Err returns the error that stopped Next, or nil at the end of the range. A
// file that is cut short is an error, never an end.
func (r *Reader) Err() error {
	if errors.Is(r.err, io.EOF) {
		return nil
	}
	return r.err
}

// Close releases the reader's decompressor. It leaves the file open.
func (r *Reader) Close() {
	r.release()
}

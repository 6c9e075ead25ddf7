package reader

import (
	"bytes"
	"errors"
	"io"
)

// rowStart returns the offset of a row from which to read the range: one at or
// before its start, or the first after. first is that of the file's first row.
//
// A line of CSV starts either a new row, or inside a quoted cell. Nothing nearby
// need tell which, and counting quotes fails because one in mid-cell is data. So
// follow both readings from a line before the range. Soon one of them breaks the
// rules, or both arrive at the same row. If neither happens, begin further back.
//
// The true reading breaks the rules only at a bad row. That row starts before
// the range, so an earlier range reports it.
func (c *csv) rowStart(first int64) (int64, error) {
	for back := int64(64); c.opts.Start-back > first; back *= 8 {
		if start, err := c.settle(c.opts.Start - back); start >= 0 || err != nil {
			return start, err
		}
	}
	return first, nil
}

// settle follows both readings of the first line after an offset, and returns -1
// if they still differ at the start of the range.
func (c *csv) settle(offset int64) (int64, error) {
	scan := func(from int64) *scanner {
		return new(newScanner(c.src.from(from), from, c.opts.Start-from, ""))
	}
	outside := scan(offset)
	switch err := outside.skip(c.opts.Start); {
	case errors.Is(err, io.EOF), err == nil && outside.position() > c.opts.Start:
		return -1, nil // no line starts before the range
	case err != nil:
		return -1, err
	}

	behind, ahead := scan(outside.position()), outside
	for state := inQuotes; ; state = cellStart {
		if valid, err := behind.skipRow(state, c.delimiter, c.opts.MaxRecord); !valid {
			return ahead.position(), err
		}
		if behind.position() > ahead.position() {
			behind, ahead = ahead, behind
		}
		switch {
		case behind.position() == ahead.position():
			return behind.position(), nil
		case behind.position() > c.opts.Start:
			return -1, nil
		}
	}
}

// A rowState is a place in a row, as far as finding its end needs to know.
type rowState int

const (
	cellStart rowState = iota
	inPlainCell
	inQuotes
	afterQuote // which closes the cell, unless another follows
)

// skipRow consumes the rest of a row in constant memory, and reports whether it
// is valid. It must agree with row.parse.
func (s *scanner) skipRow(state rowState, delimiter byte, limit int) (valid bool, err error) {
	for end := s.position() + int64(limit); s.position() <= end; {
		if s.pos == len(s.buf) {
			if s.eof {
				return state != inQuotes, nil
			}
			if err := s.refill(); err != nil {
				return false, err
			}
			continue
		}
		if state == inQuotes {
			i := bytes.IndexByte(s.buf[s.pos:], '"')
			if s.pos += i + 1; i < 0 {
				s.pos = len(s.buf)
			} else {
				state = afterQuote
			}
			continue
		}
		switch b := s.buf[s.pos]; {
		case b == '\n' || b == '\r':
			err := s.skip(s.position() + 1)
			return err == nil, err
		case b == delimiter:
			state = cellStart
		case b == '"' && state != inPlainCell:
			state = inQuotes
		case state == afterQuote:
			return false, nil
		default:
			state = inPlainCell
		}
		s.pos++
	}
	return false, nil
}

package reader

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/mrhost/mrhost/internal/diag"
)

// csv cuts the rows of RFC 4180, as people really write them.
type csv struct {
	*text
	layout
	row row
}

// A layout says where the wanted cells are.
type layout struct {
	delimiter byte
	wanted    []int // from 0
	width     int   // the cells of the header, or up to the last one wanted
	spaced    bool  // whether the header has a space after its delimiters
}

func (r *Reader) openCSV() (_ cutter, err error) {
	c := new(csv)
	if c.text, err = r.openText(0, ""); err != nil {
		return nil, err
	}
	switch {
	case len(r.opts.Columns) > 0:
		if c.layout, err = c.findHeader(); err != nil {
			return nil, err
		}
	case len(r.opts.ColumnNumbers) > 0 && slices.Min(r.opts.ColumnNumbers) > 0:
		c.delimiter, c.width = cmp.Or(r.opts.FieldSeparator, ','), slices.Max(r.opts.ColumnNumbers)
		for _, number := range r.opts.ColumnNumbers {
			c.wanted = append(c.wanted, number-1)
		}
	default:
		return nil, errors.New("reader: the format csv needs Columns, or ColumnNumbers from 1")
	}

	from, err := c.rowStart(c.position())
	if err == nil && from != c.position() {
		c.text, err = r.openText(from, "")
	}
	return c, err
}

func (c *csv) cut() (bool, error) {
	source, err := c.nextRow()
	if err != nil || c.row.blank() {
		return false, err
	}
	if err := c.checkDecoded(source); err != nil {
		return false, err
	}
	cells := c.row.cells
	if len(cells) > c.width && len(cells[c.width].text) > 0 && c.opts.Columns != nil && c.warning == nil {
		c.warning = c.bad(source, "the row has more cells than the header, so its cells may be in the wrong columns").
			Fix("Put a cell that holds %q in quotes, with no space before them.", c.delimiter)
	}

	value := c.value[:0]
	for i, column := range c.wanted {
		if column >= len(cells) {
			if len(bytes.TrimSpace(source)) == 0 {
				return false, nil // a line that only looks empty
			}
			return false, c.shortRow(source, i)
		}
		if c.spaced && c.warning == nil && bytes.HasPrefix(cells[column].text, []byte(" ")) {
			c.warning = c.bad(source, "the space after each %q is read as a part of the cell", c.delimiter).
				Fix("If that matters, remove those spaces.")
		}
		start := len(value)
		value = cells[column].appendTo(append(value, 0, 0, 0, 0))
		binary.LittleEndian.PutUint32(value[start:], uint32(len(value)-start-4))
	}
	c.value = value
	return true, nil
}

// nextRow parses the next row, and returns its text.
func (c *csv) nextRow() ([]byte, error) {
	const quoting = `A cell that starts with a quote must end with one, and a quote inside it is written twice: "5"" nail".`
	for {
		text := c.buf[c.pos:]
		if len(text) == 0 && c.eof {
			return nil, io.EOF
		}
		switch err := c.row.parse(text, c.delimiter, c.width, !c.eof); {
		case err == nil && c.row.size <= c.opts.MaxRecord:
			c.pos += c.row.next
			return text[:c.row.size], nil
		case errors.Is(err, errOpenQuote), errors.Is(err, errAfterQuote):
			return nil, c.bad(firstLine(text), "the row is not valid CSV: %v", err).Fix("%s", quoting)
		case err == nil, len(text) > c.opts.MaxRecord+1:
			return nil, c.tooLong(text).Fix("Look for a quote in it that is never closed. If there is none, raise max_record.")
		}
		if err := c.fill(c.opts.MaxRecord); err != nil {
			return nil, err
		}
	}
}

func firstLine(text []byte) []byte {
	if i := bytes.IndexAny(text, "\r\n"); i >= 0 {
		return text[:i]
	}
	return text
}

func (c *csv) shortRow(source []byte, wanted int) *diag.Error {
	if c.opts.Columns == nil {
		return c.bad(source, "the row ends after cell %d, before column %d", len(c.row.cells), c.wanted[wanted]+1).
			Fix("Complete the row or remove it. If its cells are not separated by %q, set field_separator.", c.delimiter)
	}
	return c.bad(source, "the row ends after cell %d, before the column %q", len(c.row.cells), c.opts.Columns[wanted]).
		Fix("Complete the row, or remove it.")
}

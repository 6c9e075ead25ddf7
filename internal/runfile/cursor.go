package runfile

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/internal/keys"
	"github.com/mrhost/mrhost/internal/store"
)

// exhausted is the prefix of a cursor at its end. It sorts after every key's.
const exhausted = math.MaxUint64

// A cursor reads the pairs of one segment, holding one block at a time.
type cursor struct {
	prefix     uint64 // keys.Prefix of key, or exhausted
	key, value []byte
	frames     []byte // the rest of the block

	store  store.Store
	rest   segment // the blocks after this one
	buf    []byte
	header []byte // of the next block; each read fetches it along with this one
}

func (c *cursor) next() error {
	s := &c.rest
	for {
		if len(c.frames) == 0 {
			if s.length == 0 {
				c.prefix = exhausted
				return nil
			}
			if err := c.readBlock(); err != nil {
				return err
			}
		}
		var ok bool
		if c.key, c.value, c.frames, ok = abi.CutPair(c.frames); !ok {
			return damaged(s.file, s.offset)
		}
		switch {
		case s.bounded && bytes.Compare(c.key, s.to) >= 0:
			c.frames, s.length = nil, 0
		case len(s.from) == 0 || bytes.Compare(c.key, s.from) >= 0:
			c.prefix, s.from = keys.Prefix(c.key), nil
			return nil
		}
	}
}

func (c *cursor) readBlock() error {
	s := &c.rest
	if c.buf == nil {
		c.buf = make([]byte, s.largest+blockHeader)
		c.header = c.buf[:blockHeader]
		if err := c.store.ReadRange(s.file, c.header, s.offset); err != nil {
			return err
		}
	}
	if len(c.header) < blockHeader {
		return damaged(s.file, s.offset)
	}
	length, sum := int64(binary.LittleEndian.Uint32(c.header)), binary.LittleEndian.Uint32(c.header[4:])
	left := s.length - blockHeader - length
	if length > int64(s.largest) || left < 0 {
		return damaged(s.file, s.offset)
	}
	data := c.buf[:length+min(left, blockHeader)]
	if err := c.store.ReadRange(s.file, data, s.offset+blockHeader); err != nil {
		return err
	}
	if checksum(data[:length]) != sum {
		return damaged(s.file, s.offset)
	}
	c.frames, c.header = data[:length], data[length:]
	s.offset += blockHeader + length
	s.length = left
	return nil
}

package sandbox

import (
	"encoding/binary"
	"slices"
)

// maxGap is the most zeros that are written out to join two data segments.
const maxGap = 64

// The instructions that give a segment's address.
const opConst, opEnd = 0x41, 0x0b

// joinData rewrites a data section with fewer segments that fill memory alike. Go
// starts a new one at every run of zeros, and wazero spends three quarters of an
// instance's start on those tens of thousands.
//
// It takes only segments of this form:
//
//	segment:  | 0 | i32.const | address | end | length | bytes |
func joinData(section *decoder) (content []byte, ok bool) {
	type segment struct {
		address int
		data    []byte
	}
	var joined []segment
	end := 0
	for range section.count() {
		if section.byte() != 0 || section.byte() != opConst {
			return nil, false
		}
		address := section.address()
		if address < 0 || section.byte() != opEnd {
			return nil, false
		}
		if joined == nil || address < end || address-end > maxGap {
			joined, end = append(joined, segment{address: address}), address
		}
		last := &joined[len(joined)-1]
		last.data = append(append(last.data, make([]byte, address-end)...), section.bytes()...)
		end = last.address + len(last.data)
	}

	slices.SortFunc(joined, func(a, b segment) int { return a.address - b.address })
	content, end = binary.AppendUvarint(nil, uint64(len(joined))), 0
	for _, s := range joined {
		if s.address < end {
			return nil, false // the zeros of one might land on the other
		}
		content = appendBytes(append(appendAddress(append(content, 0, opConst), s.address), opEnd), s.data)
		end = s.address + len(s.data)
	}
	return content, len(section.rest) == 0
}

// address reads the signed number of an i32.const. One of 2 GiB or more is negative.
func (d *decoder) address() int {
	const signBit = 0x40
	n, size := binary.Uvarint(d.rest)
	if size <= 0 || n >= 1<<31 || d.rest[size-1]&signBit != 0 {
		return -1
	}
	d.rest = d.rest[size:]
	return int(n)
}

// appendAddress appends a signed number in five bytes, which any may take.
func appendAddress(dst []byte, address int) []byte {
	for range 4 {
		dst, address = append(dst, byte(address)|0x80), address>>7
	}
	return append(dst, byte(address))
}

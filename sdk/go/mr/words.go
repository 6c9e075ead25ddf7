package mr

import (
	"iter"
	"math/bits"
	"unsafe"
)

// window is how many bytes are searched for white space at a time.
const window = 64

// Words yields the words of a text: its runs of bytes between ASCII white space
// (space, \t, \n, \v, \f and \r). They are views of the text. It is much faster
// than bytes.Fields, and allocates nothing.
func Words(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		start := 0 // of the word that the next white space would end
		for at := 0; at <= len(text); at += window {
			for spaces := spaceMask(pointer(text), at, len(text)-at); spaces != 0; spaces &= spaces - 1 {
				end := at + bits.TrailingZeros64(spaces)
				if end > start && !yield(view(pointer(text), start, end-start)) {
					return
				}
				start = end + 1
			}
		}
	}
}

// spaceMask returns a bit for each byte in the window at an offset of a text,
// set for white space and for the place just after the text's last byte. It has
// no branch for each byte, because WebAssembly from Go pays dearly for those.
//
//go:nocheckptr
func spaceMask(text unsafe.Pointer, at, left int) uint64 {
	if left == 0 {
		return 1
	}
	p := unsafe.Add(text, at)
	if readable(p, window)&(left-window) < 0 {
		return paddedSpaceMask(unsafe.Slice((*byte)(p), left))
	}
	// The last word goes first: the check of its bounds then serves for the others.
	var mask uint64
	if left > window/2 {
		mask = spaceBits(load(p, 56))<<56 | spaceBits(load(p, 48))<<48 | spaceBits(load(p, 40))<<40 | spaceBits(load(p, 32))<<32
	}
	mask |= spaceBits(load(p, 24))<<24 | spaceBits(load(p, 16))<<16 | spaceBits(load(p, 8))<<8 | spaceBits(load(p, 0))
	end := uint64(1) << uint(left) // 0 if the text goes on
	return mask&(end-1) | end
}

// paddedSpaceMask is spaceMask for the end of a text that cannot be read past.
func paddedSpaceMask(text []byte) uint64 {
	var padded [window]byte
	copy(padded[:], text)
	end := uint64(1) << len(text)
	return spaceMask(unsafe.Pointer(&padded), 0, window)&(end-1) | end
}

// spaceBits returns a bit for each of a word's eight bytes, set for white space.
func spaceBits(word uint64) uint64 {
	const ones = 0x0101010101010101
	// Adding 0x80-n to a byte of seven bits sets its top bit if it is n or more.
	// White space passes an odd number of these four bounds.
	low := word & (0x7f * ones)
	odd := (low + (0x80-'\t')*ones) ^ (low + (0x80-'\r'-1)*ones) ^ (low + (0x80-' ')*ones) ^ (low + (0x80-' '-1)*ones)
	tops := odd &^ word & (0x80 * ones)
	return tops * 0x0002040810204081 >> 56 // gathers the top bits in the last byte
}

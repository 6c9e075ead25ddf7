package mr

import (
	"encoding/binary"
	"unsafe"
)

const (
	bufferSize = 64 << 10
	pairHeader = 8

	// A key or value of up to shortText bytes is copied as whole words.
	shortText = 16
	// lastShort is the last place in the buffer with room for any short pair.
	lastShort = bufferSize - pairHeader - 2*shortText
	// unbuffered is the value of out.used outside Map and Reduce. Go has no exit
	// hook, so a pair that is emitted there must go to the host at once.
	unbuffered = bufferSize + 1
)

// out gathers pair frames, so that the host is called once for many.
var out = output{used: unbuffered}

type output struct {
	used int
	buf  [bufferSize]byte
}

func (o *output) flush() {
	if o.used > 0 && o.used != unbuffered {
		hostEmit(unsafe.Pointer(&o.buf), int32(o.used))
		o.used = 0
	}
}

// Emit adds a pair to the output. It copies both arguments.
func Emit[K, V Text](key K, value V) {
	// In WebAssembly from Go a call is dear, and copy is a call. So a short pair
	// takes one test and a few words. The highest word at each address goes first:
	// the check of its bounds then serves for the others.
	inline(func() {
		k, v, keyLen, valueLen, used := pointer(key), pointer(value), len(key), len(value), out.used
		unfit := (shortText - keyLen) | (shortText - valueLen) | (lastShort - used) | readable(k, shortText)
		if valueLen != 1 { // as a rule the compiler knows
			unfit |= readable(v, shortText)
		}
		if unfit < 0 || k == nil { // the second test spares a dearer one of the compiler's
			out.emit(k, keyLen, v, valueLen)
			return
		}
		frame := unsafe.Add(unsafe.Pointer(&out.buf), used)
		high, low := load(k, 8), load(k, 0)
		store(frame, pairHeader+8, high)
		store(frame, pairHeader, low)
		store(frame, 0, uint64(keyLen)|uint64(valueLen)<<32)
		if valueLen == 1 {
			store(frame, pairHeader+keyLen, uint64(*(*byte)(v)))
		} else {
			store(frame, pairHeader+keyLen+8, load(v, 8))
			store(frame, pairHeader+keyLen, load(v, 0))
		}
		out.used = used + pairHeader + keyLen + valueLen
	})
}

// inline calls f. The compiler inlines a function literal that is called once
// at ten times the size that it allows a named function, so this gets all of
// Emit into the mapper's loop.
func inline(f func()) { f() }

// emit is Emit for any pair.
func (o *output) emit(key unsafe.Pointer, keyLen int, value unsafe.Pointer, valueLen int) {
	size := pairHeader + keyLen + valueLen
	if o.used+size > bufferSize {
		o.flush()
	}
	var frame []byte
	switch {
	case size > bufferSize:
		frame = make([]byte, 0, size)
	case o.used == unbuffered:
		frame = o.buf[:0]
	default:
		frame = o.buf[o.used:o.used]
	}
	frame = binary.LittleEndian.AppendUint64(frame, uint64(keyLen)|uint64(valueLen)<<32)
	frame = append(frame, unsafe.Slice((*byte)(key), keyLen)...)
	frame = append(frame, unsafe.Slice((*byte)(value), valueLen)...)
	if size > bufferSize || o.used == unbuffered {
		hostEmit(pointer(frame), int32(size))
	} else {
		o.used += size
	}
}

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
	// In WebAssembly from Go every call, jump and memory access is dear, and copy
	// is a call. So a short pair takes one test and a few words, with no call.
	inline(func() {
		k, v, keyLen, valueLen, used := pointer(key), pointer(value), len(key), len(value), out.used
		if (shortText-keyLen)|(shortText-valueLen)|(lastShort-used)|readable(k, shortText)|readable(v, shortText) < 0 {
			out.emit(k, keyLen, v, valueLen)
			return
		}
		frame := unsafe.Add(unsafe.Pointer(&out.buf), used)
		store(frame, 0, uint64(keyLen)|uint64(valueLen)<<32)
		store(frame, pairHeader, load(k, 0))
		store(frame, pairHeader+8, load(k, 8))
		store(frame, pairHeader+keyLen, load(v, 0))
		if valueLen > 8 {
			store(frame, pairHeader+keyLen+8, load(v, 8))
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

package mr

import (
	"encoding/binary"
	"unsafe"
)

const (
	bufferSize = 64 << 10
	pairHeader = 8

	// A key or value of up to shortText bytes is copied as two words.
	shortText = 16
)

// out gathers pair frames, so that the host is called once for many.
var out output

type output struct {
	used int
	// limit is how far used may go before a short pair no longer fits. It is 0
	// outside Map and Reduce: Go has no exit hook, so a pair emitted there must
	// go to the host at once.
	limit int
	buf   [bufferSize]byte
}

func (o *output) start() { o.limit = bufferSize - pairHeader - 2*shortText }
func (o *output) stop()  { o.limit = 0 }

func (o *output) flush() {
	if o.used > 0 {
		hostEmit(unsafe.Pointer(&o.buf), int32(o.used))
		o.used = 0
	}
}

// Emit adds a pair to the output. It copies both arguments.
//
//go:nocheckptr
func Emit[K, V Text](key K, value V) {
	// In WebAssembly every call and jump of Go's is dear, and copy is a call. So
	// short pairs take a path with one test, and whole words are copied.
	k, v, keyLen, valueLen := pointer(key), pointer(value), len(key), len(value)
	if (shortText-keyLen)|(shortText-valueLen)|(out.limit-1-out.used)|readable(k, shortText)|readable(v, shortText) < 0 {
		out.emit(unsafe.Slice((*byte)(k), keyLen), unsafe.Slice((*byte)(v), valueLen))
		return
	}
	frame := unsafe.Add(unsafe.Pointer(&out.buf), out.used)
	store(frame, 0, uint64(keyLen)|uint64(valueLen)<<32)
	store(frame, pairHeader, load(k, 0))
	store(frame, pairHeader+8, load(k, 8))
	store(frame, pairHeader+keyLen, load(v, 0))
	store(frame, pairHeader+keyLen+8, load(v, 8))
	out.used += pairHeader + keyLen + valueLen
}

// emit is Emit for any pair.
func (o *output) emit(key, value []byte) {
	size := pairHeader + len(key) + len(value)
	if o.used+size > bufferSize {
		o.flush()
	}
	frame := o.buf[o.used:o.used]
	if size > bufferSize {
		frame = make([]byte, 0, size)
	}
	frame = binary.LittleEndian.AppendUint64(frame, uint64(len(key))|uint64(len(value))<<32)
	frame = append(append(frame, key...), value...)
	if size > bufferSize || o.limit == 0 {
		hostEmit(pointer(frame), int32(size))
	} else {
		o.used += size
	}
}

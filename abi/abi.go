// Package abi defines the bytes that pass between mrhost and a WebAssembly
// module. The imports that carry them are described in docs/abi.md.
//
// Records go to the module and pairs come back, both in batches of frames.
// Integers are little-endian, and frames follow each other with no padding:
//
//	         0         4           8          16
//	record:  | key_len | value_len | mark     | key | value |
//	pair:    | key_len | value_len | key | value |
//
// Frames carry no checksum. A batch that ends inside a frame is torn.
package abi

import (
	"encoding/binary"
	"errors"
)

// Module is the name of the import module that holds the host's functions.
const Module = "mrhost_v1"

// The number of bytes in a frame before its key.
const (
	RecordHeaderSize = 16
	PairHeaderSize   = 8
)

// ErrTorn reports a batch that ends inside a frame.
var ErrTorn = errors.New("the batch ends inside a frame")

// AppendRecord appends a record frame to dst and returns the extended slice.
func AppendRecord(dst, key, value []byte, mark int64) []byte {
	dst = binary.LittleEndian.AppendUint64(dst, lengths(key, value))
	dst = binary.LittleEndian.AppendUint64(dst, uint64(mark))
	return append(append(dst, key...), value...)
}

// AppendPair appends a pair frame to dst and returns the extended slice.
func AppendPair(dst, key, value []byte) []byte {
	dst = binary.LittleEndian.AppendUint64(dst, lengths(key, value))
	return append(append(dst, key...), value...)
}

func lengths(key, value []byte) uint64 {
	return uint64(len(key)) | uint64(len(value))<<32
}

// CutPair returns the key and value of the first pair frame, and the frames
// after it. All three are views of frames. If frames does not start with a
// whole frame, ok is false.
func CutPair(frames []byte) (key, value, rest []byte, ok bool) {
	if len(frames) < PairHeaderSize {
		return nil, nil, nil, false
	}
	header := binary.LittleEndian.Uint64(frames)
	keyEnd := PairHeaderSize + header&(1<<32-1)
	end := keyEnd + header>>32
	if end > uint64(len(frames)) {
		return nil, nil, nil, false
	}
	return frames[PairHeaderSize:keyEnd], frames[keyEnd:end], frames[end:], true
}

// EachPair calls f for each pair frame and returns how many pairs f took. It
// stops at the first error of f, or with [ErrTorn].
func EachPair(frames []byte, f func(key, value []byte) error) (pairs int, err error) {
	for ; len(frames) > 0; pairs++ {
		key, value, rest, ok := CutPair(frames)
		if !ok {
			return pairs, ErrTorn
		}
		if err := f(key, value); err != nil {
			return pairs, err
		}
		frames = rest
	}
	return pairs, nil
}

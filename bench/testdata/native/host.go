// This takes the place of host_other.go in the SDK. See bench/native.go.

package mr

import (
	"encoding/binary"
	"io"
	"os"
	"unsafe"
)

var emitted int

func hostRead(buf unsafe.Pointer, _ int32) int32 {
	var header [4]byte
	if _, err := io.ReadFull(os.Stdin, header[:]); err != nil {
		os.Stdout.Write(binary.LittleEndian.AppendUint64(nil, uint64(emitted)))
		return 0
	}
	n, _ := io.ReadFull(os.Stdin, unsafe.Slice((*byte)(buf), binary.LittleEndian.Uint32(header[:])))
	return int32(n)
}

func hostEmit(_ unsafe.Pointer, size int32) { emitted += int(size) }

func hostParam(_ unsafe.Pointer, _ int32, buf unsafe.Pointer, size int32) int32 {
	return int32(copy(unsafe.Slice((*byte)(buf), size), "map"))
}

func hostCount(unsafe.Pointer, int32, int64)  {}
func hostLog(unsafe.Pointer, int32)           {}
func hostReject(int64, unsafe.Pointer, int32) { os.Exit(1) }
func hostFail(unsafe.Pointer, int32)          { os.Exit(1) }

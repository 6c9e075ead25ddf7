package mr

import "unsafe"

//go:wasmimport mrhost_v1 read
//go:noescape
func hostRead(buf unsafe.Pointer, size int32) int32

//go:wasmimport mrhost_v1 emit
//go:noescape
func hostEmit(frames unsafe.Pointer, size int32)

//go:wasmimport mrhost_v1 param
//go:noescape
func hostParam(name unsafe.Pointer, nameSize int32, buf unsafe.Pointer, size int32) int32

//go:wasmimport mrhost_v1 count
//go:noescape
func hostCount(name unsafe.Pointer, size int32, delta int64)

//go:wasmimport mrhost_v1 log
//go:noescape
func hostLog(line unsafe.Pointer, size int32)

//go:wasmimport mrhost_v1 reject
//go:noescape
func hostReject(mark int64, reason unsafe.Pointer, size int32)

//go:wasmimport mrhost_v1 fail
//go:noescape
func hostFail(message unsafe.Pointer, size int32)

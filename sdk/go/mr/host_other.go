//go:build !wasm

package mr

import "unsafe"

// Outside WebAssembly there is no host. These let a module's source pass through
// editors, go vet, and tests that do not call the host.

const noHost = "mr: this program is a module: name its folder in a job file, and use mrhost run"

func hostRead(unsafe.Pointer, int32) int32                         { panic(noHost) }
func hostEmit(unsafe.Pointer, int32)                               { panic(noHost) }
func hostParam(unsafe.Pointer, int32, unsafe.Pointer, int32) int32 { panic(noHost) }
func hostCount(unsafe.Pointer, int32, int64)                       { panic(noHost) }
func hostLog(unsafe.Pointer, int32)                                { panic(noHost) }
func hostReject(int64, unsafe.Pointer, int32)                      { panic(noHost) }
func hostFail(unsafe.Pointer, int32)                               { panic(noHost) }

//go:build !linux

package store

import "os"

// startWriteback does nothing: only Linux has a call for it.
func startWriteback(*os.File, int64, int64) {}

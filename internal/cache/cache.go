// Package cache manages the user's folder of built and compiled modules.
package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"time"
)

// maxAge is how long an unused entry is kept. Every edit of a mapper leaves one
// of several megabytes behind.
const maxAge = 7 * 24 * time.Hour

// A Cache is a folder of entries, each a folder itself. They hold native code
// that mrhost will run, so only the user can reach them.
type Cache string

// Open returns the user's cache. An account without one, as in many containers,
// gets a cache inside the folder fallback.
func Open(fallback string) Cache {
	if home, err := os.UserCacheDir(); err == nil {
		dir := filepath.Join(home, "mrhost")
		if os.MkdirAll(dir, 0o700) == nil && touch(dir) == nil {
			return Cache(dir)
		}
	}
	return Cache(filepath.Join(fallback, "cache"))
}

// Entry returns the folder for the given kind of thing and key, and makes it if
// it is new.
func (c Cache) Entry(kind string, key []byte) (string, error) {
	sum := sha256.Sum256(key)
	dir := filepath.Join(string(c), kind+"-"+hex.EncodeToString(sum[:16]))
	if touch(dir) == nil {
		return dir, nil
	}
	c.prune()
	return dir, os.MkdirAll(dir, 0o700)
}

func touch(path string) error {
	now := time.Now()
	return os.Chtimes(path, now, now)
}

// prune removes old entries. What it misses, it will try again next time.
func (c Cache) prune() {
	entries, _ := os.ReadDir(string(c))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > maxAge {
			_ = os.RemoveAll(filepath.Join(string(c), entry.Name()))
		}
	}
}

package testenv

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Check runs a property test from a fixed seed, so that every run tries the
// same cases. The flags -rapid.seed and -rapid.checks try others.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		Must(t, seed.Set("1"))
	}
	rapid.Check(t, property)
}

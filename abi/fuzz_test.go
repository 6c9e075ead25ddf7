package abi_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/mrhost/mrhost/abi"
)

// streamPairs is the oracle: it reads keys and values as from a file.
func streamPairs(frames []byte) (parts []string, torn bool) {
	for r := bytes.NewReader(frames); r.Len() > 0; {
		var lengths struct{ Key, Value uint32 }
		if binary.Read(r, binary.LittleEndian, &lengths) != nil {
			return parts, true
		}
		var key, value bytes.Buffer
		_, keyErr := io.CopyN(&key, r, int64(lengths.Key))
		if _, err := io.CopyN(&value, r, int64(lengths.Value)); err != nil || keyErr != nil {
			return parts, true
		}
		parts = append(parts, key.String(), value.String())
	}
	return parts, false
}

func FuzzFrames(f *testing.F) {
	whole := abi.AppendPair(abi.AppendPair(nil, []byte("key"), []byte("value")), nil, nil)
	f.Add(whole)
	f.Add(whole[:10])
	f.Add(whole[:len(whole)-1])
	f.Add([]byte("\xff\xff\xff\xff\x02\x00\x00\x00x")) // the lengths add up to 1 in 32 bits
	f.Fuzz(func(t *testing.T, frames []byte) {
		var got []string
		var again []byte
		pairs, err := abi.EachPair(frames, func(key, value []byte) error {
			got, again = append(got, string(key), string(value)), abi.AppendPair(again, key, value)
			return nil
		})
		want, torn := streamPairs(frames)
		if !slices.Equal(got, want) || 2*pairs != len(want) || torn != errors.Is(err, abi.ErrTorn) {
			t.Fatalf("got %d pairs, %q and %v; want %q, torn %v", pairs, got, err, want, torn)
		}
		if !bytes.HasPrefix(frames, again) || torn == (len(again) == len(frames)) {
			t.Fatalf("written again, the pairs are %q", again)
		}
	})
}

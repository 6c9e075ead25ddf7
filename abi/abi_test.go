package abi_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/mrhost/mrhost/abi"
)

func Example() {
	frames := abi.AppendPair(nil, []byte("to"), []byte("2"))
	frames = abi.AppendPair(frames, []byte("be"), nil)
	fmt.Printf("% x\n", frames)

	pairs, err := abi.EachPair(frames, func(key, value []byte) error {
		fmt.Printf("%q %q\n", key, value)
		return nil
	})
	fmt.Println(pairs, err)
	// Output:
	// 02 00 00 00 01 00 00 00 74 6f 32 02 00 00 00 00 00 00 00 62 65
	// "to" "2"
	// "be" ""
	// 2 <nil>
}

func ExampleAppendRecord() {
	fmt.Printf("% x\n", abi.AppendRecord(nil, []byte("k"), []byte("vv"), 0x0102))
	// Output: 01 00 00 00 02 00 00 00 02 01 00 00 00 00 00 00 6b 76 76
}

func TestTornFrames(t *testing.T) {
	whole := abi.AppendPair(nil, []byte("key"), []byte("value"))
	torn := [][]byte{[]byte("\xff\xff\xff\xff\x01\x00\x00\x00 lengths that overflow 32 bits")}
	for n := 1; n < len(whole); n++ {
		torn = append(torn, whole[:n])
	}
	for _, tail := range torn {
		pairs, err := abi.EachPair(append(whole[:len(whole):len(whole)], tail...), func(_, _ []byte) error { return nil })
		if pairs != 1 || !errors.Is(err, abi.ErrTorn) {
			t.Errorf("a pair and then %q: got %d pairs and %v", tail, pairs, err)
		}
	}
}

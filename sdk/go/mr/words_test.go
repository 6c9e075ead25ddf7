package mr

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestWordsAgainstFields(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	page := make([]byte, 3*pageSize)
	for round := range 30_000 {
		// The texts lie all over a page and across its end, amid other bytes.
		start := r.IntN(2 * pageSize)
		around := page[start:][:300]
		for i := range around {
			if around[i] = byte(r.IntN(256)); r.IntN(1+round%90) == 0 {
				around[i] = " \t\n\v\f\r"[r.IntN(6)]
			}
		}
		text := around[:r.IntN(200)]
		want := bytes.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(" \t\n\v\f\r", c) })
		if got := slices.Collect(Words(text)); !slices.EqualFunc(got, want, bytes.Equal) {
			t.Fatalf("the words of %q are %q, want %q", text, got, want)
		}
	}
	if got := slices.Collect(Words(nil)); got != nil {
		t.Errorf("the words of nil are %q", got)
	}
}

func TestWordsStopsAndProtects(t *testing.T) {
	text := []byte("one two")
	for word := range Words(text) {
		if string(word) != "one" || cap(word) > len(word) {
			t.Errorf("the first word is %q, with room for %d bytes", word, cap(word))
		}
		break
	}
}

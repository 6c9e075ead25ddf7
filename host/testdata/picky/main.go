// Picky counts words, and misbehaves at those that name a fault. The param "mode"
// says when it does its work.
package main

import (
	"fmt"
	"iter"
	"os"
	"strings"
	"unsafe"

	"github.com/mrhost/mrhost/sdk/go/mr"
)

//go:wasmimport mrhost_v1 emit
func emit(frames, size uint32)

var (
	hoard [][]byte
	spins int
)

func main() {
	if mr.Role() == "reduce" {
		mr.Reduce(func(key []byte, values iter.Seq[[]byte]) {
			for range values {
				spins++
			}
			take(string(key)) // by now the next group has been read
		})
		return
	}

	mode, held := mr.Param("mode"), []string{}
	mr.Map(func(r mr.Record) {
		word := string(r.Value)
		mr.Count("seen", 1)
		switch {
		case word == "reject":
			r.Reject("not this one")
			r.Reject("nor again")
		case mode == "put off":
			held = append(held, word)
		case mode == "hold":
			misbehave(word)
			held = append(held, word)
		case mode == "leak":
			hoard = append(hoard, make([]byte, 1<<20))
		default:
			take(word)
		}
	})
	for _, word := range held {
		take(word)
	}
	if mode == "broken clean-up" {
		panic("in clean-up")
	}
}

func take(word string) {
	misbehave(word)
	mr.Emit(word, "1")
}

func misbehave(word string) {
	switch word {
	case "panic":
		mr.Emit("before the panic", "1")
		panic("boom")
	case "exit":
		fmt.Println("last words")
		os.Exit(3)
	case "trap":
		spins = *(*int)(unsafe.Add(unsafe.Pointer(&spins), 1<<31))
	case "spin":
		for {
			spins++
		}
	case "hoard":
		for {
			hoard = append(hoard, make([]byte, 8<<20))
		}
	case "flood":
		for {
			mr.Emit("flood", "1")
		}
	case "pointer":
		emit(1<<31, 16)
	case "tear":
		emit(1<<12, 7)
	case "huge":
		mr.Emit(strings.Repeat("x", 2000), "1")
	case "word":
		mr.Emit("price", "1,50")
	case "wordy":
		for range 100 {
			mr.Emit("more", "1")
		}
	}
}

// Crashing is a word count that panics on a line that starts with "!".
package main

import "github.com/mrhost/mrhost/sdk/go/mr"

func main() {
	mr.Map(func(r mr.Record) {
		if r.Value[0] == '!' {
			panic("a bad line")
		}
		for word := range mr.Words(r.Value) {
			mr.Emit(word, "1")
		}
	})
}

// Fields is the word count with the standard library's splitter.
package main

import (
	"bytes"

	"github.com/mrhost/mrhost/sdk/go/mr"
)

func main() {
	mr.Map(func(r mr.Record) {
		for _, word := range bytes.Fields(r.Value) {
			mr.Emit(word, "1")
		}
	})
}

// Wordcount is a mapper that emits each word with the count 1.
package main

import "github.com/mrhost/mrhost/sdk/go/mr"

func main() {
	mr.Map(func(r mr.Record) {
		for word := range mr.Words(r.Value) {
			mr.Emit(word, "1")
		}
	})
}

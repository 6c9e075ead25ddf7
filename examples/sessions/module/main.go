// This module cuts each user's clicks into sessions. It is both the mapper and
// the reducer.
package main

import (
	"bytes"
	"fmt"
	"iter"
	"strconv"
	"time"

	"github.com/mrhost/mrhost/sdk/go/mr"
)

func main() {
	if mr.Role() == "map" {
		mr.Map(click)
		return
	}
	gap, err := time.ParseDuration(mr.Param("gap"))
	if err != nil {
		mr.Fail("the param gap: " + err.Error())
	}
	mr.Reduce(func(key []byte, times iter.Seq[[]byte]) {
		user, _, _ := bytes.Cut(key, []byte("\t"))
		sessions(user, times, gap)
	})
}

// click emits the time twice: in the key to sort by it, and as the value because
// a reducer sees only the first key of its group.
func click(r mr.Record) {
	at, err := time.Parse(time.RFC3339, string(r.Cell(1)))
	if err != nil {
		r.Reject(err.Error())
		return
	}
	seconds := strconv.FormatInt(at.Unix(), 10)
	mr.Emit(string(r.Cell(0))+"\t"+seconds, seconds)
}

func sessions(user []byte, times iter.Seq[[]byte], gap time.Duration) {
	var start, last time.Time
	clicks := 0
	end := func() {
		mr.Emit(user, fmt.Sprintf("%s\t%v\t%d", start.Format(time.RFC3339), last.Sub(start), clicks))
		clicks = 0
	}
	for value := range times {
		seconds, _ := strconv.ParseInt(string(value), 10, 64) // the mapper wrote it
		at := time.Unix(seconds, 0).UTC()
		if clicks > 0 && at.Sub(last) > gap {
			end()
		}
		if clicks == 0 {
			start = at
		}
		last = at
		clicks++
	}
	end()
}

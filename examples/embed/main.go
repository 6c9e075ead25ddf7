// Embed runs a job from a Go program, and uses its output and counters.
package main

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/mrhost/mrhost/host"
)

func main() {
	host.Main() // this program is its own worker

	jobs, err := host.Load("jobs.toml")
	if err != nil {
		log.Fatal(err)
	}
	var totals strings.Builder
	results, err := jobs.Run(context.Background(), host.Options{Stdout: &totals})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d sales come to:\n%s", results[0].Counters["map_input_records"], &totals)
}

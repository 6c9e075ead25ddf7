package host_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mrhost/mrhost/host"
)

func Example() {
	host.Main() // first in main

	dir, err := os.MkdirTemp("", "sales")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()
	check(os.WriteFile(filepath.Join(dir, "sales.txt"), []byte("tea\t2.50\nrye\t4\ntea\t0.75\n"), 0o666))

	jobs, err := host.Parse([]byte(`
		[[job]]
		name   = "totals"
		input  = "sales.txt"
		format = "kv"
		reduce = "sum"
		output = "totals"`), dir)
	check(err)
	results, err := jobs.Run(context.Background(), host.Options{})
	check(err)

	totals, err := os.ReadFile(filepath.Join(dir, "totals", "part-00000"))
	check(err)
	fmt.Printf("%s, with %d records\n%s", results[0].State, results[0].Counters["output_records"], totals)
	// Output:
	// done, with 2 records
	// rye	4
	// tea	3.25
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// Filter is a plain WASI program. Its first argument says what it does.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func main() {
	if os.Args[1] == "head" {
		fmt.Fscanln(os.Stdin)
		return
	}
	if os.Args[1] == "cat" {
		io.Copy(os.Stdout, bufio.NewReaderSize(os.Stdin, 16))
		return
	}
	input, _ := io.ReadAll(os.Stdin)
	switch os.Args[1] {
	case "quote":
		fmt.Printf("%q\n", input)
	case "print":
		fmt.Print(os.Args[2])
		fmt.Fprint(os.Stderr, os.Args[3])
	case "env":
		fmt.Println(strings.Join(os.Environ(), " "))
	case "flood":
		for {
			fmt.Print("no line break ")
		}
	case "files":
		for _, name := range os.Args[2:] {
			text, err := os.ReadFile(name)
			fmt.Printf("%s %q %v\n", name, text, err == nil)
		}
		const table = "/data/table.txt"
		fmt.Println("changes refused:", os.WriteFile("/data/new", nil, 0o666) != nil, os.WriteFile(table, nil, 0o666) != nil,
			os.Remove(table) != nil, os.Rename(table, "/data/new") != nil, os.Mkdir("/data/new", 0o777) != nil)
	}
}

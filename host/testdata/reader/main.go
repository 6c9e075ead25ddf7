// Reader is a streaming word count that crashes at the word "panic". It reads as many
// bytes ahead as the param "ahead" says.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

func main() {
	var in io.Reader = os.Stdin
	if ahead, _ := strconv.Atoi(os.Getenv("ahead")); ahead > 0 {
		in = bufio.NewReaderSize(greedy{}, ahead)
	}
	for lines := bufio.NewScanner(in); lines.Scan(); {
		word, _, _ := strings.Cut(lines.Text(), "\t")
		switch word {
		case "panic":
			panic("boom")
		case "wordy":
			fmt.Print(strings.Repeat("more\t1\n", 100))
		}
		fmt.Print(word + "\t1\n")
	}
}

// greedy fills each buffer if it can, as fread does.
type greedy struct{}

func (greedy) Read(p []byte) (int, error) {
	n, err := io.ReadFull(os.Stdin, p)
	if n > 0 {
		return n, nil
	}
	return 0, err
}

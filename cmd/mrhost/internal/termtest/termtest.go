//go:build unix

// Package termtest gives tests a real pseudo-terminal, and an emulator that tells
// what a user would see on it.
package termtest

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/hinshun/vt10x"

	"github.com/mrhost/mrhost/internal/testenv"
)

// A Terminal records all that is written to its TTY.
type Terminal struct {
	TTY *os.File // the program's side

	t             *testing.T
	keyboard      *os.File
	width, height int

	mu    sync.Mutex
	bytes []byte
	marks int
}

// New opens a terminal for the length of a test.
func New(t *testing.T, width, height int) *Terminal {
	t.Helper()
	master, tty, err := pty.Open()
	if err != nil {
		testenv.Missing(t, "a pseudo-terminal")
	}
	t.Cleanup(func() { _, _ = tty.Close(), master.Close() })
	testenv.Must(t, pty.Setsize(master, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}))
	term := &Terminal{TTY: tty, t: t, keyboard: master, width: width, height: height}
	go func() {
		buffer := make([]byte, 4096)
		for err := error(nil); err == nil; {
			var n int
			n, err = master.Read(buffer)
			term.mu.Lock()
			term.bytes = append(term.bytes, buffer[:n]...)
			term.mu.Unlock()
		}
	}()
	return term
}

// Type presses keys.
func (term *Terminal) Type(keys string) {
	_, err := term.keyboard.WriteString(keys)
	testenv.Must(term.t, err)
}

// Raw returns all that was written to the TTY before the call.
func (term *Terminal) Raw() string {
	const mark = "\x00" // sent after the rest, to tell when that has arrived
	_, err := term.TTY.WriteString(mark)
	testenv.Must(term.t, err)
	term.marks++
	for ; ; time.Sleep(time.Millisecond) {
		term.mu.Lock()
		all := bytes.Clone(term.bytes)
		term.mu.Unlock()
		if bytes.Count(all, []byte(mark)) >= term.marks {
			return strings.ReplaceAll(string(all), mark, "")
		}
	}
}

// Screen returns the text on the screen, without the blanks after it and its lines.
func (term *Terminal) Screen() string {
	emulator := vt10x.New(vt10x.WithSize(term.width, term.height))
	_, err := fmt.Fprint(emulator, term.Raw())
	testenv.Must(term.t, err)
	lines := strings.Split(emulator.String(), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n")
}

// Await waits until the screen shows a text.
func (term *Terminal) Await(text string) {
	term.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !strings.Contains(term.Screen(), text); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			term.t.Fatalf("gave up waiting for %q on this screen:\n%s", text, term.Screen())
		}
	}
}

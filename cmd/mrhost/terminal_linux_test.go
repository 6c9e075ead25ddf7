package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/mrhost/mrhost/cmd/mrhost/internal/termtest"
	"github.com/mrhost/mrhost/internal/testenv"
)

// startOnTerminal starts a job with the faulty mapper, as a shell would.
func startOnTerminal(t *testing.T, input string, args ...string) (*exec.Cmd, *termtest.Terminal) {
	term := termtest.New(t, 100, 40)
	cmd := exec.CommandContext(t.Context(), "mrhost", append([]string{"run"}, args...)...)
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "TERM=xterm")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = term.TTY, term.TTY, term.TTY
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	testenv.WriteFiles(t, cmd.Dir, map[string]string{
		"in.txt": input,
		"jobs.toml": fmt.Sprintf("[[job]]\nname = 'j'\ninput = 'in.txt'\noutput = 'out'\nreduce = 'sum'\nmap = %q",
			filepath.Join(testenv.Root(), "cmd/mrhost/testdata/faulty")),
	})
	testenv.Must(t, cmd.Start())
	return cmd, term
}

func wantScreen(t *testing.T, term *termtest.Terminal, pattern string) {
	t.Helper()
	if screen := term.Screen(); !regexp.MustCompile(`\A` + pattern + `\z`).MatchString(screen) {
		t.Errorf("the screen shows:\n%s\nwant:\n%s", screen, pattern)
	}
}

func TestStuckMapperOnTerminal(t *testing.T) {
	t.Parallel()
	cmd, term := startOnTerminal(t, "bad\n", "--param", "do=spin", "--report", "r.html")
	term.Await("in in.txt, near offset 0")
	wantScreen(t, term, `j  map     \[.*\] +\d+%  .* of 4B.*\n  a mapper has spent \d+ s in in.txt, near offset 0`)

	term.Type("\x03")
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("after Ctrl-C: %v", cmd.ProcessState)
	}
	wantScreen(t, term, `job "j": interrupted.*\nWrote the report to r.html.`)
	if page, err := os.ReadFile(filepath.Join(cmd.Dir, "r.html")); !strings.Contains(string(page), `"badge interrupted"`) {
		t.Errorf("the report does not say that the run was interrupted (%v)", err)
	}
}

func TestOutputSharesTheTerminal(t *testing.T) {
	t.Parallel()
	cmd, term := startOnTerminal(t, "a\n"+strings.Repeat("bad\n", 300), "--param", "do=dawdle", "--output", "-")
	testenv.Must(t, cmd.Wait())
	wantScreen(t, term, `a +1\nbad +300\njob "j": done in .*\n  read .*\n  wrote 2 records to standard output`)
}

func TestTypedInputIsLeftAlone(t *testing.T) {
	t.Parallel()
	cmd, term := startOnTerminal(t, "", "--input", "-")
	term.Type("typed\n\x04")
	testenv.Must(t, cmd.Wait())
	wantScreen(t, term, `typed\njob "j": done in .*\n  read 1 record .*\n  wrote .*`)
}

func TestQuietOnTerminal(t *testing.T) {
	t.Parallel()
	cmd, term := startOnTerminal(t, strings.Repeat("bad\n", 300), "--param", "do=dawdle", "--quiet")
	testenv.Must(t, cmd.Wait())
	if raw := term.Raw(); raw != "" {
		t.Errorf("it printed %q", raw)
	}
}

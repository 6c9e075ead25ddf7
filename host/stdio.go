package host

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/input"
	"github.com/mrhost/mrhost/internal/jobfile"
	"github.com/mrhost/mrhost/internal/output"
)

// checkStdio refuses jobs that need a standard stream which the run lacks.
func (r *run) checkStdio() error {
	readers := 0
	for _, job := range r.jobs {
		for _, entry := range job.Input {
			if entry.IsStdio() {
				readers++
			}
		}
		if job.Output.IsStdio() && r.Stdout == nil {
			return diag.New("job %q writes to standard output, which is not free for it", job.Name).
				Fix(`--json does not go with output = "-". In a Go program, set Options.Stdout.`)
		}
	}
	if readers > 1 || readers == 1 && r.Stdin == nil {
		return diag.New("standard input can be read only once").Fix("Save it to a file, and name that. In a Go program, set Options.Stdin.")
	}
	return nil
}

// spool copies standard input to the store, where it can be split and read again
// like any file.
func (c *coordinator) spool(ctx context.Context) error {
	i := slices.IndexFunc(c.plan.Files, func(f input.File) bool { return f.Path == jobfile.Stdio })
	if i < 0 {
		return nil
	}
	const name = "stdin"
	to, err := c.store.Create(name)
	if err != nil {
		return err
	}
	var size int64
	done := make(chan error, 1)
	go func() { // a read of a terminal or a pipe cannot be cancelled
		n, err := io.Copy(to, c.Stdin)
		size = n
		done <- errors.Join(err, to.Close())
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-done:
		c.plan.Files[i].Path, c.plan.Files[i].Size = filepath.Join(string(c.store), name), size
		return err
	}
}

// runToStdout runs a job whose output is "-". Nothing is printed unless it
// succeeds.
func (c *coordinator) runToStdout(ctx context.Context, result *Result) error {
	if err := c.createStore(""); err != nil {
		return err
	}
	defer func() { result.warnIf(os.RemoveAll(string(c.store))) }()
	style := c.plan.Job.Style
	c.plan.Job.Style.Compress, c.plan.Job.Style.Headless = "", true
	if err := c.execute(ctx, string(c.store), result); err != nil {
		return err
	}
	if err := output.Join(c.Stdout, c.store, slices.Concat(c.parts...), style); !errors.Is(err, syscall.EPIPE) {
		return err
	}
	return nil // the reader has had enough, as head does
}

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
)

// A program is a command to measure, and its measurements.
type program struct {
	name   string
	args   []string
	output string // the file or output folder that it writes, if any

	wall, cpu []float64 // in seconds
	peak      int64     // in KiB
	digest    xxh3.Uint128
}

func (p *program) seconds() float64 { return median(p.wall) }
func (p *program) peakMiB() float64 { return float64(p.peak) / 1024 }

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// measure runs the programs in turn, so that a noisy machine hits them alike,
// and prints a row for each.
func (b *bench) measure(programs ...*program) error {
	for round := range 1 + b.runs {
		for _, p := range programs {
			if err := b.runOnce(p); err != nil {
				return fmt.Errorf("%s: %w", p.name, err)
			}
			if round == 0 {
				p.wall, p.cpu, p.peak = nil, nil, 0
			}
		}
	}
	fmt.Printf("  %-14s %9s %18s %9s %12s\n", "", "wall", "(least, most)", "CPU", "peak memory")
	for _, p := range programs {
		spread := fmt.Sprintf("(%.2f, %.2f)", slices.Min(p.wall), slices.Max(p.wall))
		fmt.Printf("  %-14s %7.2f s %18s %7.2f s %8.0f MiB\n", p.name, p.seconds(), spread, median(p.cpu), p.peakMiB())
	}
	return nil
}

func (b *bench) runOnce(p *program) error {
	// Nobody pays for removing an earlier output, or for writing back another's.
	if p.output != "" {
		if err := os.RemoveAll(b.path(p.output)); err != nil {
			return err
		}
	}
	if err := exec.Command("sync").Run(); err != nil {
		return err
	}

	var stderr bytes.Buffer
	cmd := exec.Command(p.args[0], p.args[1:]...)
	cmd.Dir, cmd.Stderr, cmd.Env = b.dir, &stderr, append(os.Environ(), "LC_ALL=C")
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return err
	}
	ended, peak := make(chan struct{}), make(chan int64)
	go func() { peak <- watchMemory(cmd.Process.Pid, ended) }()
	err := cmd.Wait()
	p.wall = append(p.wall, time.Since(start).Seconds())
	close(ended)
	p.peak = max(p.peak, <-peak)
	if err != nil {
		return fmt.Errorf("%w\n%s", err, &stderr)
	}
	// These include the children that it waited for.
	p.cpu = append(p.cpu, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds())
	if p.output == "" {
		return nil
	}
	hash := xxh3.New()
	if err := copyContent(hash, b.path(p.output)); err != nil {
		return err
	}
	if len(p.wall) > 1 && hash.Sum128() != p.digest {
		return errors.New("the output differs from that of the run before")
	}
	p.digest = hash.Sum128()
	return nil
}

// copyContent copies a file, or the part files of a folder.
func copyContent(w io.Writer, path string) error {
	paths, _ := filepath.Glob(filepath.Join(path, "part-*"))
	if paths == nil {
		paths = []string{path}
	}
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(w, file)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// watchMemory returns, in KiB, the sum of the resident high-water marks of a
// process and its descendants. That misses no spike between two looks, and errs
// on the high side: their peaks need not coincide, and shared pages count twice.
func watchMemory(pid int, ended <-chan struct{}) (peak int64) {
	ticker := time.NewTicker(25 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-ended:
			return peak
		case <-ticker.C:
			peak = max(peak, highWater(fmt.Sprint(pid)))
		}
	}
}

// highWater ignores errors, because a process may end at any moment.
func highWater(pid string) (kib int64) {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(rest, &kib)
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			kib += highWater(child)
		}
	}
	return kib
}

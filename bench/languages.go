package main

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
)

// languages measures the project that mrhost init writes in each language whose
// toolchain is there. Interpreters get a smaller input, with Go beside them.
func (b *bench) languages() error {
	if err := b.projects(b.size/4, "", "Go", "Rust", "C", "Zig", "AssemblyScript"); err != nil {
		return err
	}
	return b.projects(b.size/32, "\nsplit_size = '1MiB'", "Go", "Python", "JavaScript")
}

func (b *bench) projects(size int64, settings string, languages ...string) error {
	input, err := b.input(zipfText, size)
	if err != nil {
		return err
	}
	var programs []*program
	for _, language := range languages {
		module, err := b.newProject(strings.ToLower(language), "")
		if err != nil {
			b.leaveOut(language, err)
			continue
		}
		p := b.mrhost(language, input, sumBy(module)+settings)
		p.runs, programs = b.slowRuns, append(programs, p)
	}
	if err := b.compare(programs...); err != nil {
		return err
	}
	for _, p := range programs {
		b.note(figure{What: fmt.Sprintf("%s, %s", p.name, humanize.IBytes(uint64(size))), Value: p.timing().String()})
	}
	return nil
}

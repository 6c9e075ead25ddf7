package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// languages measures the project that mrhost init writes in each language whose
// toolchain is there. Interpreters get a smaller input, with Go beside them.
func (b *bench) languages() error {
	compiled, err := b.projects(b.size, "go", "c", "rust", "zig", "assemblyscript")
	if err != nil {
		return err
	}
	for _, p := range compiled[1:] {
		if p.name != "assemblyscript" {
			atLeast("times as fast in "+p.name+" as in go", compiled[0].seconds()/p.seconds(), 1)
		}
	}
	fmt.Println("  on a 32nd of that input, in splits of 1 MiB:")
	_, err = b.projects(b.size/32, "go", "javascript", "python")
	return err
}

func (b *bench) projects(size int64, languages ...string) (programs []*program, err error) {
	input, err := b.input(zipfText, size)
	if err != nil {
		return nil, err
	}
	for _, language := range languages {
		module, err := b.newProject(language)
		if err != nil && language != "go" {
			fmt.Printf("  %s is left out: %v\n", language, err)
			continue
		} else if err != nil {
			return nil, err
		}
		settings := fmt.Sprintf("map = %q\nreduce = 'sum'", module)
		if size < b.size {
			settings += "\nsplit_size = '1MiB'"
		}
		p, err := b.mrhost(language, input, settings)
		if err != nil {
			return nil, err
		}
		programs = append(programs, p)
	}
	return programs, b.compare(programs...)
}

// newProject writes and builds a project, and returns its module.
func (b *bench) newProject(language string) (module string, err error) {
	dir := "project-" + language
	if err := os.RemoveAll(b.path(dir)); err != nil {
		return "", err
	}
	module = dir + "/mapper.wasm"
	build := []string{"build", dir + "/mapper", "-o", module}
	if suffix := map[string]string{"javascript": ".js", "python": ".py"}[language]; suffix != "" {
		module = dir + "/mapper" + suffix
		build = []string{"build", module}
	}
	for _, args := range [][]string{{"init", dir, "--lang", language}, build} {
		cmd := exec.Command(b.path("mrhost"), args...)
		cmd.Dir = b.dir
		if output, err := cmd.CombinedOutput(); err != nil {
			line, _, _ := strings.Cut(string(output), "\n")
			return "", fmt.Errorf("%s (%w)", line, err)
		}
	}
	return module, nil
}

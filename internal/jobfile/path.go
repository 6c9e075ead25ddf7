package jobfile

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mrhost/mrhost/internal/diag"
)

// A Path is a path as the user typed it, and the folder that it starts from.
// The two stay apart because only the text may be a glob.
type Path struct {
	Dir, Text string
}

// NewPath checks the text of an input entry or an output.
func NewPath(dir, text string) (Path, error) {
	switch {
	case text == "":
		return Path{}, diag.New("a path cannot be empty")
	case strings.HasPrefix(text, "s3://"):
		return Path{}, notBuilt("%q as a path", text).Fix("Name a local file or folder.")
	}
	return Path{dir, text}, nil
}

// Stdio is the path of standard input or output.
const Stdio = "-"

// IsStdio reports whether the path stands for standard input or output.
func (p Path) IsStdio() bool { return p.Text == Stdio }

// Abs returns the path, absolute and clean.
func (p Path) Abs() string {
	if filepath.IsAbs(p.Text) {
		return filepath.Clean(p.Text)
	}
	return filepath.Join(p.Dir, p.Text)
}

// Glob cuts the path into an absolute folder and a pattern below it. If the
// path is no glob, the pattern is empty.
func (p Path) Glob() (base, pattern string) {
	if !strings.ContainsAny(p.Text, "*?[{") {
		return p.Abs(), ""
	}
	base, pattern = doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(p.Text)))
	return Path{p.Dir, filepath.FromSlash(base)}.Abs(), pattern
}

// Folder returns the absolute path of a folder, with links resolved, so that ".."
// from there leads where it does for other programs.
func Folder(path string) (string, error) {
	if !filepath.IsAbs(path) {
		current, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = current + string(filepath.Separator) + path // Join would apply ".." too early
	}
	return filepath.EvalSymlinks(path)
}

// Within reports whether path is dir or lies below it. Both must be absolute.
func Within(path, dir string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// Hidden reports whether folders and globs skip a file or folder of this name.
func Hidden(name string) bool {
	return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".")
}

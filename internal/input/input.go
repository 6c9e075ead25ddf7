// Package input turns the entries of a job's input into a list of files.
package input

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/jobfile"
	"github.com/mrhost/mrhost/internal/output"
	"github.com/mrhost/mrhost/reader"
)

// A File is one file of a job's input.
type File struct {
	Path   string // absolute
	Name   string // relative to the job file, with slashes
	Size   int64
	Entry  int // the entry of input that matched it
	Format reader.Format
}

// List returns a job's files in input order: by entry, and then by name.
// Folders and globs skip the job's output and the folder workDir.
func List(job *jobfile.Job, workDir string) ([]File, error) {
	l := lister{job: job, folders: map[string]*folder{}, entryOf: map[string]int{}}
	l.output, _ = output.Resolve(job.Output.Abs())
	l.workDir, _ = output.Resolve(workDir)
	for i, entry := range job.Input {
		if err := l.addEntry(i, entry); err != nil {
			return nil, err
		}
	}
	return l.files, nil
}

type lister struct {
	job             *jobfile.Job
	output, workDir string // with links resolved

	files   []File
	folders map[string]*folder
	entryOf map[string]int // the first entry to match a file, by its resolved folder and name
}

// A folder is what the lister knows of a folder that holds input.
type folder struct {
	resolved string
	isOutput bool // of some job of mrhost
}

func (l *lister) addEntry(index int, entry jobfile.Path) error {
	paths, err := expand(entry, l.output, l.workDir)
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return l.unreadable(e.Path, err)
	} else if err != nil {
		return err
	}
	if len(paths) == 0 {
		return diag.New("the input %q matches no file", entry.Text).Note("looked for", entry.Abs()).
			Fix("Check the path. In a job file it starts at that file's folder, and folders and globs skip names that start with _ or a dot.")
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if err := l.addFile(index, path); err != nil {
			return err
		}
	}
	return nil
}

func (l *lister) addFile(entry int, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return l.unreadable(path, err)
	}
	file := File{Path: path, Name: l.name(path), Size: info.Size(), Entry: entry}
	if !info.Mode().IsRegular() {
		return diag.New("the input is not a regular file").In(file.Name).Fix("Save its content to a file, or leave it out of the input.")
	}
	dir, err := l.folder(filepath.Dir(path))
	if err != nil {
		return err
	}
	resolved := filepath.Join(dir.resolved, filepath.Base(path))
	if first, seen := l.entryOf[resolved]; seen && first != entry {
		return nil
	}
	l.entryOf[resolved] = entry

	if link, err := os.Lstat(path); err == nil && link.Mode()&fs.ModeSymlink != 0 {
		resolved, _ = output.Resolve(path)
	}
	if jobfile.Within(resolved, l.output) {
		return diag.New("the output folder %s holds this input, and would replace it", l.job.Output.Text).In(file.Name).Fix("Choose another output.")
	}
	if file.Format, err = l.format(file, dir); err != nil {
		return err
	}
	l.files = append(l.files, file)
	return nil
}

func (l *lister) folder(path string) (*folder, error) {
	if f := l.folders[path]; f != nil {
		return f, nil
	}
	record, err := output.ReadRecord(path)
	if err != nil {
		return nil, err
	}
	f := &folder{isOutput: record != nil}
	f.resolved, _ = output.Resolve(path)
	if _, err := os.Stat(filepath.Join(path, output.SuccessName)); f.isOutput && err != nil {
		return nil, diag.New("this output of job %q lacks %s, so it may not be whole", record.Name, output.SuccessName).In(l.name(path)).
			Fix("Run that job again.")
	}
	l.folders[path] = f
	return f, nil
}

// format returns the job's format, or else the one that fits the file.
func (l *lister) format(file File, dir *folder) (reader.Format, error) {
	if l.job.Format != "" {
		return l.job.Format, nil
	}
	name := strings.ToLower(file.Name)
	if !reader.Splittable(name) {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	switch suffix := filepath.Ext(name); {
	case suffix == ".csv", suffix == ".jsonl", suffix == ".ndjson", suffix == ".pairs":
		return "", diag.New("the format of %s files is not supported yet in this version of mrhost", suffix).In(file.Name).
			Fix(`To read each line as a record, set format = "lines".`)
	case dir.isOutput && !l.job.Map.IsModule():
		return reader.KV, nil
	}
	return reader.Lines, nil
}

func (l *lister) name(path string) string {
	if rel, err := filepath.Rel(l.job.Dir, path); err == nil {
		path = rel
	}
	return filepath.ToSlash(path)
}

func (l *lister) unreadable(path string, err error) error {
	return Unreadable(l.name(path), err)
}

// Unreadable explains why the input of the given name could not be opened.
func Unreadable(name string, err error) error {
	return diag.New("cannot read the input: %v", diag.Cause(err)).In(name).
		Fix("Check its permissions and, if it is a link, its target; or leave it out of the input.")
}

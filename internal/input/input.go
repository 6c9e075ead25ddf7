// Package input turns the entries of a job's input into a list of files.
package input

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/jobfile"
	"github.com/mrhost/mrhost/internal/output"
	"github.com/mrhost/mrhost/reader"
)

// A File is one file of a job's input.
type File struct {
	Path   string // absolute, an s3:// URL, or jobfile.Stdio until standard input has been saved
	Name   string // relative to the job file, with slashes
	Size   int64
	Stamp  string // changes when the content does: see [Stamp], or an ETag
	Entry  int    // the entry of input that matched it
	Format reader.Format
}

// List returns a job's files in input order: by entry, and then by name.
// Folders and globs skip the job's output and the folder workDir.
func List(_ context.Context, job *jobfile.Job, workDir string) ([]File, error) {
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
	record   *output.Record // nil unless it is the output of a job
}

func (l *lister) addEntry(index int, entry jobfile.Entry) error {
	if entry.IsStdio() {
		l.files = append(l.files, File{Path: jobfile.Stdio, Name: jobfile.Stdio, Entry: index, Format: cmp.Or(entry.Read.Format, reader.Lines)})
		return nil
	}
	paths, err := expand(entry.Path, l.output, l.workDir)
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return unreadable(l.name(e.Path), err)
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
	info, err := os.Lstat(path)
	isLink := err == nil && info.Mode()&fs.ModeSymlink != 0
	if isLink {
		info, err = os.Stat(path)
	}
	if err != nil {
		return unreadable(l.name(path), err)
	}
	file := File{Path: path, Name: l.name(path), Size: info.Size(), Stamp: Stamp(info), Entry: entry}
	if !info.Mode().IsRegular() {
		return diag.New("the input is not a regular file").In(file.Name).Fix("Save its content to a file, or leave it out of the input.")
	}
	dir, err := l.folder(filepath.Dir(path))
	if err != nil {
		return err
	}
	resolved := filepath.Join(dir.resolved, filepath.Base(path))
	if !l.job.Input[entry].Table {
		if first, seen := l.entryOf[resolved]; seen && first != entry {
			return nil
		}
		l.entryOf[resolved] = entry
	}

	if isLink {
		resolved, _ = output.Resolve(path)
	}
	if jobfile.Within(resolved, l.output) {
		return diag.New("the output folder %s holds this input, and would replace it", l.job.Output.Text).In(file.Name).Fix("Choose another output.")
	}
	if file.Format, err = l.format(&file, dir); err != nil {
		return err
	}
	l.files = append(l.files, file)
	return nil
}

func (l *lister) folder(path string) (*folder, error) {
	if f := l.folders[path]; f != nil {
		return f, nil
	}
	record, err := output.ReadWholeRecord(l.name(path), path)
	if err != nil {
		return nil, err
	}
	f := &folder{record: record}
	f.resolved, _ = output.Resolve(path)
	l.folders[path] = f
	return f, nil
}

func (l *lister) name(path string) string {
	if rel, err := filepath.Rel(l.job.Dir, path); err == nil {
		path = rel
	}
	return filepath.ToSlash(path)
}

func unreadable(name string, err error) error {
	return diag.New("cannot read the input: %v", diag.Cause(err)).In(name).
		Fix("Check its permissions and, if it is a link, its target; or leave it out of the input.")
}

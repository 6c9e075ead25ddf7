package input

import (
	"encoding/csv"
	"os"
	"strconv"
	"strings"

	"github.com/mrhost/mrhost/internal/codec"
	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/jobfile"
	"github.com/mrhost/mrhost/internal/output"
	"github.com/mrhost/mrhost/reader"
)

// Options returns the options for reading all of the file.
func (f *File) Options(job *jobfile.Job) reader.Options {
	opts := job.Input[f.Entry].Read
	opts.Format = f.Format
	return opts
}

// An Open is an input file and a reader of it.
type Open struct {
	*reader.Reader
	file *os.File
}

// Open starts to read the file.
func (f *File) Open(opts reader.Options) (*Open, error) {
	file, err := os.Open(f.Path)
	if err != nil {
		return nil, unreadable(f.Name, err)
	}
	records, err := reader.Open(f.Name, file, f.Size, opts)
	if err != nil {
		_ = file.Close() // it was only read
		return nil, err
	}
	return &Open{records, file}, nil
}

// Close closes the reader and the file.
func (o *Open) Close() {
	o.Reader.Close()
	_ = o.file.Close() // it was only read
}

// Splittable reports whether the file can be read by ranges. It may look at the
// file's first bytes.
func (f *File) Splittable(job *jobfile.Job) bool {
	file, err := os.Open(f.Path)
	if err != nil {
		return false // the task that reads it will say why
	}
	defer func() { _ = file.Close() }() // it is only read
	return reader.Splittable(f.Name, file, f.Options(job))
}

// format returns the format of a file's entry, or else the one that fits the file.
func (l *lister) format(file *File, dir *folder) (reader.Format, error) {
	read := l.job.Input[file.Entry].Read
	switch suffix := codec.InnerSuffix(file.Name); {
	case read.Format != "":
		return read.Format, nil
	case suffix == ".jsonl", suffix == ".ndjson":
		return reader.JSONL, nil
	case suffix == ".pairs":
		return reader.Pairs, nil
	case suffix == ".csv":
		return "", diag.New("a .csv file needs columns or format").In(file.Name).
			Fix(`To read its cells, set columns = [%s], or some of those. To read each line as it is, set format = "lines".`, firstRow(file, read))
	case dir.record != nil && dir.record.Format == output.Text && !l.job.Map.IsModule():
		return reader.KV, nil
	}
	return reader.Lines, nil
}

// firstRow returns the cells of a file's first line, as the items of a TOML list.
func firstRow(file *File, opts reader.Options) string {
	var names []string
	if lines, err := file.Open(opts); err == nil {
		defer lines.Close()
		lines.Next()
		for _, separator := range ",;\t|" {
			cells := csv.NewReader(strings.NewReader(string(lines.Value())))
			cells.Comma = separator
			if row, err := cells.Read(); err == nil && len(row) > len(names) {
				names = row
			}
		}
	}
	if names == nil {
		names = []string{"first name", "second name"}
	}
	names = names[:min(len(names), 50)]
	for i, name := range names {
		names[i] = strconv.Quote(strings.TrimSpace(name[:min(len(name), diag.ExcerptSize)]))
	}
	return strings.Join(names, ", ")
}

package output

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/mrhost/mrhost/internal/store"
	"github.com/mrhost/mrhost/internal/version"
)

// A Stage is one run's claim on an output, and its means to replace it.
type Stage interface {
	// Target returns the output's location, in the same form however it was named.
	Target() string
	// Intact returns the record of the earlier output, or nil if there is none or
	// if any of its files is missing or has changed.
	Intact() *Record
	// Commit replaces the output. It leaves the files in their store.
	Commit(ctx context.Context, content Content) error
	// Close gives up the claim, and removes what the stage made beside the output.
	Close() error
}

// Begin claims the output at a location, which messages call name. It refuses one
// that holds anything but an earlier output, or that another run is writing. The
// caller must Close the stage.
func Begin(_ context.Context, name, location string) (Stage, error) {
	return beginFolder(name, location)
}

// Content is all that makes an output.
type Content struct {
	Store    store.Store
	Parts    []store.File // in order; at least one
	Rejected store.File   // has no name if no record was set aside
	Record   Record       // Commit adds the versions and the files
}

// A placement is a file of a store, and its name in the output.
type placement struct {
	store.File
	as string
}

// layout returns the files to publish, and the text of _job.json.
func (c Content) layout() (files []placement, record []byte, err error) {
	r := c.Record
	r.Version, r.Mrhost = recordVersion, version.Number
	width := max(5, len(strconv.Itoa(len(c.Parts)-1)))
	for i, part := range c.Parts {
		name := fmt.Sprintf("part-%0*d%s", width, i, r.Suffix())
		files, r.Parts = append(files, placement{part, name}), append(r.Parts, Part{name, part.Size})
	}
	if c.Rejected.Name != "" {
		files, r.Rejected = append(files, placement{c.Rejected, RejectedName}), &Part{RejectedName, c.Rejected.Size}
	}
	record, err = json.MarshalIndent(r, "", "  ")
	return files, append(record, '\n'), err
}

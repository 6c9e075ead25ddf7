package output

import (
	"context"
	"fmt"
	"strconv"

	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/s3/s3url"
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
func Begin(ctx context.Context, name, location string) (Stage, error) {
	if folder, err := s3url.Parse(location); err == nil {
		return beginBucket(ctx, name, folder)
	}
	return beginFolder(name, location)
}

// CheckReplaceable returns the error with which Begin would refuse an output for
// its content.
func CheckReplaceable(name, location string) error {
	if folder, err := s3url.Parse(location); err == nil {
		_, err := (&bucketStage{name: name, folder: folder}).checkReplaceable(context.Background())
		return err
	}
	target, _ := Resolve(location)
	return (&folderStage{name: name, target: target}).checkReplaceable()
}

const onlyOurs = "mrhost replaces only a folder that holds nothing but what it wrote. Choose another output, or move that away."

func notAFolder(output string) error {
	return diag.New("the output exists and is not a folder").In(output).Fix(onlyOurs)
}

func foreign(output, file string) error {
	return diag.New("the output folder holds %s, which mrhost did not write", file).In(output).Fix(onlyOurs)
}

func taken(output string) error {
	return diag.New("another run is writing this output").In(output).Fix("Wait until it ends, or choose another output.")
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

// layout returns the files to publish, and the record of them.
func (c Content) layout() (files []placement, r Record) {
	r = c.Record
	r.Version, r.Mrhost = recordVersion, version.Number
	width := max(5, len(strconv.Itoa(len(c.Parts)-1)))
	for i, part := range c.Parts {
		name := fmt.Sprintf("part-%0*d%s", width, i, r.Suffix())
		files, r.Parts = append(files, placement{part, name}), append(r.Parts, Part{Name: name, Bytes: part.Size})
	}
	if c.Rejected.Name != "" {
		files, r.Rejected = append(files, placement{c.Rejected, RejectedName}), &Part{Name: RejectedName, Bytes: c.Rejected.Size}
	}
	return files, r
}

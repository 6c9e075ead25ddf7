package host

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/jobfile"
	"github.com/mrhost/mrhost/internal/output"
	"github.com/mrhost/mrhost/internal/plan"
	"github.com/mrhost/mrhost/internal/store"
)

const (
	storePrefix = "job-"
	lockName    = "lock" // in a folder; held for as long as a run uses it
)

var errInUse = errors.New("another run is using it")

// storeFor returns the store in the work folder for the job that writes to target.
func storeFor(workDir, target string) (store.Store, error) {
	sum := sha256.Sum256([]byte(target))
	return store.Open(store.Join(workDir, fmt.Sprintf("%s%x", storePrefix, sum[:8])))
}

// openStore opens the job's store. It is named after the output, whose lock therefore
// guards it. Standard output is the target "", which any number of runs may have at
// once: each takes the first store that is free.
func (c *coordinator) openStore(target string) (unlock func() error, err error) {
	if workDir, _ := output.Resolve(c.WorkDir); target != "" && jobfile.Within(workDir, target) {
		return nil, diag.New("the work folder lies inside the output").In(c.WorkDir).Fix("Choose another with --work-dir.")
	}
	for n := 0; ; n++ {
		name := target
		if target == "" {
			name = c.stdoutName(n)
		}
		if c.store, err = storeFor(c.WorkDir, name); err == nil {
			err = c.store.Prepare()
		}
		if err == nil {
			unlock, err = lock(c.store, target != "")
		}
		if _, explained := errors.AsType[*diag.Error](err); err == nil || explained {
			return unlock, err
		}
		if target != "" || !errors.Is(err, errInUse) {
			return nil, diag.New("cannot use the work folder: %v", diag.Cause(err)).In(c.WorkDir).Fix("Choose another with --work-dir.")
		}
	}
}

// lock claims a store if it is a folder, and so keeps [Jobs.Clean] away from it.
// Unless it is patient, it gives up at once on a store that is in use.
func lock(st store.Store, patient bool) (unlock func() error, err error) {
	folder, ok := st.(store.Folder)
	if !ok {
		return func() error { return nil }, nil
	}
	file := flock.New(folder.Path(lockName))
	try := (*flock.Flock).TryLock
	if patient {
		try = output.TryLock
	}
	if locked, err := try(file); err != nil {
		return nil, err
	} else if !locked {
		return nil, errInUse
	}
	return file.Unlock, nil
}

// scratch returns a folder of this machine for small files that last no longer than
// the job.
func (c *coordinator) scratch() string {
	if folder, ok := c.store.(store.Folder); ok {
		return string(folder)
	}
	return os.TempDir()
}

// resume takes up the results of earlier runs that still hold, and removes all else.
func (c *coordinator) resume(ctx context.Context) (err error) {
	if c.plan.Trial != nil {
		return nil
	}
	if !c.Force {
		if c.work, err = c.plan.Recover(ctx, c.store); err != nil {
			return err
		}
	}
	c.kept = map[string]bool{}
	for _, m := range c.work.All() {
		c.kept[m.Name] = true
		c.counters[plan.SplitsReused] += m.Splits.Len()
		if err := c.count(m); err != nil {
			return err
		}
	}
	return c.sweep(c.work.All())
}

// sweep removes all from the store but the given results and what this run is using.
func (c *coordinator) sweep(keep []*plan.Manifest) error {
	files, err := c.store.List("")
	if err != nil {
		return err
	}
	delete(files, lockName)
	if c.readsStdin() {
		delete(files, stdinName)
	}
	for _, m := range keep {
		delete(files, m.Name)
		for _, file := range m.Files() {
			delete(files, file.Name)
		}
	}
	return c.store.Remove(slices.Sorted(maps.Keys(files))...)
}

// closeStore leaves in the store what a later run can use, and removes it if that is
// nothing.
func (c *coordinator) closeStore(unlock func() error, succeeded bool) error {
	keep := c.work.All()
	if succeeded {
		keep = c.work.Maps
	}
	switch {
	case c.readsStdin(), succeeded && !c.plan.Job.Incremental:
	case c.kept == nil: // the job ended before it looked at what is there
		if files, err := c.store.List(""); err != nil || slices.ContainsFunc(slices.Collect(maps.Keys(files)), plan.IsManifest) {
			return errors.Join(err, unlock())
		}
	case len(keep) > 0:
		return errors.Join(c.sweep(keep), unlock())
	}
	return destroy(c.store, unlock)
}

// destroy removes a store.
func destroy(st store.Store, unlock func() error) error {
	err := st.Destroy()
	unlockErr := unlock()
	if err != nil {
		err = st.Destroy() // Windows cannot remove a lock file that is held
	}
	if folder, ok := st.(store.Folder); ok {
		removeIfUnused(filepath.Dir(string(folder)))
	}
	return errors.Join(err, unlockErr)
}

// removeIfUnused removes an empty work folder, unless the user chose it.
func removeIfUnused(workDir string) {
	if filepath.Base(workDir) == defaultWorkDir {
		_ = os.Remove(workDir) // it may hold other jobs' work
	}
}

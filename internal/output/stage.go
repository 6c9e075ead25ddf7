package output

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"

	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/version"
)

// A Stage is where an output is made ready. It lies beside the output, so on
// the same file system, under a name that folders and globs skip:
//
//	out/wordcount/              the earlier output, untouched until the swap
//	out/.wordcount.mrhost/
//	    lock                    held for as long as the run lives
//	    parts/                  what tasks write, under names unique to the attempt
//	    new/                    the parts that count, _job.json and _SUCCESS
//	    old/                    the earlier output, between two renames
type Stage struct {
	name   string // of the output, for messages
	target string // the output, with links resolved
	dir    string
	lock   *flock.Flock
	made   []string // the folders that Begin made above dir, deepest first
}

// Begin claims the output folder at an absolute path. It refuses a folder that
// holds anything but an earlier output, or that another run is writing. The
// caller must Close the stage.
func Begin(name, path string) (*Stage, error) {
	s := &Stage{name: name}
	s.target, s.made = Resolve(path)
	if len(s.made) > 0 {
		s.made = s.made[1:] // the output itself
	}
	s.dir = filepath.Join(filepath.Dir(s.target), "."+filepath.Base(s.target)+".mrhost")
	if err := s.checkReplaceable(); err != nil {
		return nil, err
	}
	if err := s.acquire(); err != nil {
		return nil, s.explain(err)
	}
	if err := s.reset(); err != nil {
		return nil, errors.Join(s.explain(err), s.lock.Unlock())
	}
	return s, nil
}

// Resolve follows the links in as much of an absolute path as exists. It also
// returns the folders on the path that do not exist, deepest first.
func Resolve(path string) (resolved string, missing []string) {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		return resolved, nil
	}
	if filepath.Dir(path) == path {
		return path, nil
	}
	parent, missing := Resolve(filepath.Dir(path))
	resolved = filepath.Join(parent, filepath.Base(path))
	return resolved, append([]string{resolved}, missing...)
}

func (s *Stage) explain(err error) error {
	if e, ok := errors.AsType[*diag.Error](err); ok {
		return e
	}
	return diag.New("cannot write the output: %v", err).In(s.name).
		Fix("mrhost makes the output beside its place and renames it, so it must be able to write to the folder above.")
}

// CheckReplaceable returns the error with which Begin would refuse a folder for
// its content.
func CheckReplaceable(name, path string) error {
	target, _ := Resolve(path)
	return (&Stage{name: name, target: target}).checkReplaceable()
}

func (s *Stage) checkReplaceable() error {
	const remedy = "mrhost replaces only a folder that holds nothing but what it wrote. Choose another output, or move that away."
	info, err := os.Lstat(s.target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return s.explain(err)
	case !info.IsDir():
		return diag.New("the output exists and is not a folder").In(s.name).Fix(remedy)
	}
	entries, err := os.ReadDir(s.target)
	if err != nil {
		return s.explain(err)
	}
	record, err := ReadRecord(s.target)
	if err != nil {
		return s.explain(err)
	}
	ours := map[string]bool{}
	if record != nil {
		ours[RecordName], ours[SuccessName] = true, true
		for _, part := range record.Parts {
			ours[part.Name] = true
		}
	}
	for _, entry := range entries {
		if !ours[entry.Name()] || !entry.Type().IsRegular() {
			return diag.New("the output folder holds %s, which mrhost did not write", entry.Name()).In(s.name).Fix(remedy)
		}
	}
	return nil
}

func (s *Stage) acquire() error {
	if err := os.MkdirAll(s.dir, 0o777); err != nil {
		return err
	}
	s.lock = flock.New(s.path("lock"))
	locked, err := s.lock.TryLock()
	if err != nil {
		return err
	}
	if locked {
		// A run that was just ending may have removed the file that we opened.
		held, heldErr := s.lock.Stat()
		named, namedErr := os.Stat(s.lock.Path())
		if heldErr == nil && namedErr == nil && os.SameFile(held, named) {
			return nil
		}
		_ = s.lock.Unlock() // it guards nothing
	}
	return diag.New("another run is writing this output").In(s.name).Fix("Wait until it ends, or choose another output.")
}

// reset clears away what a killed run left.
func (s *Stage) reset() error {
	if err := s.clear(); err != nil {
		return err
	}
	return errors.Join(os.Mkdir(s.Parts(), 0o777), os.Mkdir(s.path("new"), 0o777))
}

// clear removes all but the lock. If a swap was cut off between its two
// renames, the earlier output goes back to its place first.
func (s *Stage) clear() error {
	if _, err := os.Lstat(s.target); errors.Is(err, fs.ErrNotExist) {
		if err := os.Rename(s.path("old"), s.target); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return errors.Join(os.RemoveAll(s.Parts()), os.RemoveAll(s.path("new")), os.RemoveAll(s.path("old")))
}

func (s *Stage) path(names ...string) string {
	return filepath.Join(s.dir, filepath.Join(names...))
}

// Target returns the output's path, with links resolved.
func (s *Stage) Target() string { return s.target }

// Parts returns the folder in which tasks write part files.
func (s *Stage) Parts() string { return s.path("parts") }

// Commit numbers the given files of the Parts folder in order, completes the
// record with them, and replaces the output. If there are no parts, it makes an
// empty one.
func (s *Stage) Commit(parts []string, record Record) error {
	if err := s.assemble(parts, record); err != nil {
		return s.explain(err)
	}
	// Someone may have put a file there while the job ran.
	if err := s.checkReplaceable(); err != nil {
		return err
	}
	if err := s.swap(); err != nil {
		return s.explain(err)
	}
	return nil
}

func (s *Stage) assemble(parts []string, record Record) error {
	if len(parts) == 0 {
		parts = []string{"empty"}
		empty, err := CreatePart(s.path("parts", parts[0]), record.Style)
		if err != nil {
			return err
		}
		if err := empty.Finish(); err != nil {
			return err
		}
	}
	record.Version, record.Mrhost = recordVersion, version.Number
	width := max(5, len(strconv.Itoa(len(parts)-1)))
	for i, part := range parts {
		info, err := os.Stat(s.path("parts", part))
		if err != nil {
			return err
		}
		name := fmt.Sprintf("part-%0*d%s", width, i, record.Suffix())
		if err := os.Rename(s.path("parts", part), s.path("new", name)); err != nil {
			return err
		}
		record.Parts = append(record.Parts, Part{name, info.Size()})
	}
	data, err := json.MarshalIndent(record, "", "  ")
	if err != nil {
		return err
	}
	return errors.Join(
		writeSynced(s.path("new", RecordName), append(data, '\n')),
		writeSynced(s.path("new", SuccessName), nil),
		syncDir(s.path("new")),
	)
}

func (s *Stage) swap() error {
	if exchange(s.path("new"), s.target) != nil {
		// There is no earlier output, or the file system cannot exchange.
		if err := os.Rename(s.target, s.path("old")); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := os.Rename(s.path("new"), s.target); err != nil {
			return err
		}
	}
	return syncDir(filepath.Dir(s.target))
}

// Close removes the stage and gives up the claim.
func (s *Stage) Close() error {
	err := s.clear()
	// The lock file goes while it is held, or else, on Windows, just after. Each
	// of these removals fails harmlessly if another run has moved in.
	gone := os.Remove(s.lock.Path()) == nil
	err = errors.Join(err, s.lock.Unlock())
	if !gone {
		_ = os.Remove(s.lock.Path())
	}
	for _, dir := range append([]string{s.dir}, s.made...) {
		_ = os.Remove(dir)
	}
	return err
}

package host

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/jobfile"
)

// A run is one call of Jobs.Run, with its options checked and applied.
type run struct {
	Options
	jobs  []jobfile.Job // in the order in which they run
	start time.Time     // what the guests' clocks show at first
}

func newRun(jobs []jobfile.Job, opts Options) (_ *run, err error) {
	if !mainCalled.Load() {
		return nil, errors.New("host: call host.Main first in main, so that this program can serve as its own worker")
	}
	r := &run{Options: opts, jobs: slices.Clone(jobs), start: time.Now()}
	if opts.Workers < 0 {
		return nil, diag.New("the number of workers cannot be %d", opts.Workers)
	}
	r.Workers = cmp.Or(opts.Workers, runtime.GOMAXPROCS(0))
	if r.WorkDir, err = filepath.Abs(cmp.Or(opts.WorkDir, filepath.Join(jobs[0].Dir, ".mrhost"))); err != nil {
		return nil, err
	}
	if epoch := os.Getenv("SOURCE_DATE_EPOCH"); epoch != "" {
		seconds, err := strconv.ParseUint(epoch, 10, 33)
		if err != nil {
			return nil, diag.New("SOURCE_DATE_EPOCH is %q", epoch).Fix("Set it to a number of seconds since 1970, or unset it.")
		}
		r.start = time.Unix(int64(seconds), 0)
	}

	var names []string
	for i := range r.jobs {
		names = append(names, r.jobs[i].Name)
		if err := r.jobs[i].SetParams(opts.Params); err != nil {
			return nil, err
		}
	}
	for _, name := range opts.Jobs {
		if !slices.Contains(names, name) {
			return nil, diag.New("there is no job %q", name).Note("jobs", strings.Join(names, ", ")).
				Fix("Did you mean %q? The name of a job file must end in .toml.", diag.Nearest(name, names))
		}
	}
	if err := r.replacePaths(names); err != nil {
		return nil, err
	}
	r.jobs, err = jobfile.Order(r.jobs, opts.Jobs)
	return r, err
}

// replacePaths applies Options.Input and Options.Output.
func (r *run) replacePaths(names []string) error {
	if len(r.Input) == 0 && r.Output == "" {
		return nil
	}
	chosen := names
	if len(r.Jobs) > 0 {
		chosen = r.Jobs
	}
	if len(chosen) != 1 {
		return diag.New("--input and --output are for one job, and there are %d", len(chosen)).
			Fix("Name one of them: %s.", strings.Join(chosen, ", "))
	}
	job := &r.jobs[slices.Index(names, chosen[0])]
	dir, err := jobfile.Folder(".")
	if err != nil {
		return err
	}
	paths := make([]jobfile.Path, len(r.Input))
	for i, text := range r.Input {
		if paths[i], err = jobfile.NewPath(dir, text); err != nil {
			return err
		}
	}
	if len(paths) > 0 {
		if err := job.SetInput(paths); err != nil {
			return err
		}
	}
	if r.Output != "" {
		job.Output, err = jobfile.NewPath(dir, r.Output)
	}
	return err
}

package host

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/jobfile"
	"github.com/mrhost/mrhost/internal/output"
	"github.com/mrhost/mrhost/internal/s3/s3url"
	"github.com/mrhost/mrhost/internal/store"
)

var storeName = regexp.MustCompile("^" + storePrefix + "[0-9a-f]{16}$")

// Clean removes the work that unfinished and incremental jobs have kept, in the work
// folder and in a cluster's store. The work folder is as in [Options]. Outputs stay,
// and so does the work of a run that is going on, which is an error.
func (j *Jobs) Clean(ctx context.Context, workDir string) error {
	r, err := j.newRun(ctx, Options{WorkDir: workDir})
	if err != nil {
		return err
	}
	var errs []error
	var shared []string // work folders in which other job files may have stores
	if s3url.Is(r.WorkDir) {
		shared = append(shared, r.WorkDir)
	} else {
		errs = append(errs, cleanFolder(r.WorkDir))
	}
	if cluster := r.jobs[0].Cluster.Store; cluster.Text != "" {
		shared = append(shared, cluster.Abs())
	}
	for i := range r.jobs {
		errs = append(errs, cleanJob(ctx, &r.jobs[i], shared))
	}
	return errors.Join(errs...)
}

// cleanJob removes what a killed run left beside a job's output, and the job's stores
// in some work folders. The lock on the output guards both.
func cleanJob(ctx context.Context, job *jobfile.Job, workDirs []string) error {
	if job.Output.IsStdio() || len(workDirs) == 0 && !output.HasStage(job.Output.Abs()) {
		return nil
	}
	stage, err := output.Begin(ctx, job.Output.Text, job.Output.Abs())
	if err != nil {
		return err
	}
	var errs []error
	for _, workDir := range workDirs {
		st, err := storeFor(workDir, stage.Target())
		if err == nil {
			err = cancelTasks(ctx, job, st)
		}
		if err == nil {
			err = st.Destroy()
		}
		errs = append(errs, err)
	}
	return errors.Join(append(errs, stage.Close())...)
}

// cleanFolder removes all stores of a work folder, such as those of jobs that the
// file no longer has.
func cleanFolder(workDir string) error {
	entries, err := os.ReadDir(workDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	errs := []error{err}
	for _, entry := range entries {
		if !storeName.MatchString(entry.Name()) {
			continue
		}
		st := store.Folder(filepath.Join(workDir, entry.Name()))
		unlock, err := lock(st, true)
		if err == nil {
			err = destroy(st, unlock)
		}
		if err != nil {
			errs = append(errs, diag.New("cannot remove kept work: %v", err).In(string(st)))
		}
	}
	removeIfUnused(workDir)
	return errors.Join(errs...)
}

package host

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/mrhost/mrhost/internal/cluster"
	"github.com/mrhost/mrhost/internal/jobfile"
	"github.com/mrhost/mrhost/internal/remote"
	"github.com/mrhost/mrhost/internal/store"
	"github.com/mrhost/mrhost/internal/worker"
)

// engineName is the file of a store that names the engine which may have its tasks.
const engineName = "engine"

// A clusterExecutor runs tasks on the engine that --on names.
type clusterExecutor struct {
	*remote.Pool
	on string
}

// newCluster returns an executor once no task of an earlier run is left, which could
// write to the store while this run tidies it.
func (c *coordinator) newCluster(ctx context.Context) (executor, error) {
	engine, err := newEngine(c.On, &c.plan.Job, c.store)
	if err != nil {
		return nil, err
	}
	if err := engine.Sweep(ctx); err != nil {
		return nil, err
	}
	return clusterExecutor{&remote.Pool{Engine: engine, Plan: &c.plan, Store: c.store, Scope: c.scope()}, c.On}, nil
}

func (e clusterExecutor) Run(ctx context.Context, tasks []int, events worker.Events) error {
	if err := e.Store.Put(engineName, []byte(e.on)); err != nil {
		return err
	}
	return e.Pool.Run(ctx, tasks, events)
}

// Close has nothing to do, since Run leaves no task running.
func (clusterExecutor) Close() error { return nil }

// cancelTasks ends the tasks that a killed run may have left on a cluster.
func cancelTasks(ctx context.Context, job *jobfile.Job, st store.Store) error {
	on, err := st.Get(engineName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	engine, err := newEngine(string(on), job, st)
	if err != nil {
		return err
	}
	return engine.Sweep(ctx)
}

// newEngine returns the engine for the job that has the given store.
func newEngine(on string, job *jobfile.Job, st store.Store) (cluster.Engine, error) {
	if on == jobfile.Kubernetes {
		k := job.Cluster.Kubernetes
		config := cluster.KubernetesConfig{Image: k.Image, Namespace: k.Namespace, StartTimeout: k.StartTimeout}
		if k.Pod.Text != "" {
			config.Pod = k.Pod.Abs()
		}
		return cluster.Kubernetes(st.Location(), config)
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// With a store on S3, the job file's folder is the best guess at one that nodes share.
	logs := filepath.Join(job.Dir, "."+path.Base(st.Location())+".mrhost")
	if folder, ok := st.(store.Folder); ok {
		logs = folder.Path("logs")
	}
	return cluster.Slurm(st.Location(), cluster.SlurmConfig{Options: job.Cluster.Slurm.Options, Program: program, LogDir: logs})
}

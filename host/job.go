package host

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/mrhost/mrhost/internal/cache"
	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/input"
	"github.com/mrhost/mrhost/internal/jobfile"
	"github.com/mrhost/mrhost/internal/module"
	"github.com/mrhost/mrhost/internal/output"
	"github.com/mrhost/mrhost/internal/plan"
	"github.com/mrhost/mrhost/internal/sandbox"
	"github.com/mrhost/mrhost/internal/store"
	"github.com/mrhost/mrhost/internal/watch"
	"github.com/mrhost/mrhost/internal/worker"
)

// A coordinator takes one job from its input to its committed output. It runs
// no guest code itself.
type coordinator struct {
	*run
	plan  plan.Plan
	store store.Folder

	// What the finished tasks add up to.
	parts        [][]store.File // by task
	counters     plan.Counters
	userCounters plan.UserCounters
	warnings     [][]string // by task
}

func (r *run) newCoordinator(job *jobfile.Job) (*coordinator, error) {
	files, err := input.List(context.TODO(), job, r.WorkDir)
	return &coordinator{run: r, plan: plan.Plan{Job: *job, Start: r.start, Files: files}, userCounters: plan.UserCounters{}}, err
}

// runJob runs a job, and fills in the counters and warnings of its result.
func (r *run) runJob(ctx context.Context, job *jobfile.Job, result *Result) error {
	c, err := r.newCoordinator(job)
	if err != nil {
		return err
	}
	if job.Output.IsStdio() {
		return c.runToStdout(ctx, result)
	}
	stage, err := output.Begin(ctx, job.Output.Text, job.Output.Abs())
	if err != nil {
		return err
	}
	defer func() { result.warnIf(stage.Close()) }()
	if err := c.createStore(stage.Target()); err != nil {
		return err
	}
	defer func() { result.warnIf(os.RemoveAll(string(c.store))) }()

	if err := c.execute(ctx, string(c.store), result); err != nil {
		return err
	}
	parts := slices.Concat(c.parts...)
	if len(parts) == 0 {
		empty, err := output.CreatePart(c.store, "empty", job.Style)
		if err != nil {
			return err
		}
		draft, err := empty.Finish()
		if err != nil {
			return err
		}
		parts = append(parts, draft.File)
	}
	return stage.Commit(ctx, output.Content{Store: c.store, Parts: parts, Record: c.record(result)})
}

// execute does all of a job but its commit.
func (c *coordinator) execute(ctx context.Context, partsDir string, result *Result) error {
	if err := c.prepare(ctx, partsDir); err != nil {
		return err
	}
	if err := errors.Join(c.runTasks(ctx, result), ctx.Err()); err != nil {
		return err
	}
	const most = 3
	for _, warning := range slices.Concat(c.warnings...) {
		if len(result.Warnings) < most && !slices.Contains(result.Warnings, warning) {
			result.Warnings = append(result.Warnings, warning)
		}
	}
	if job := &c.plan.Job; job.MapOnly() && job.Partitions > 1 {
		result.Warnings = append(result.Warnings, "partitions applies only to a job that reduces; this one has a part file for each split")
	}
	return nil
}

func (r *Result) warnIf(cleanUp error) {
	if cleanUp != nil {
		r.Warnings = append(r.Warnings, diag.Printable("cannot clean up: "+cleanUp.Error()))
	}
}

// createStore makes the job's folder in the work folder. It is named after the
// output, whose lock therefore guards it, so anything in it is a dead run's.
// Standard output is the target "", and has no lock.
func (c *coordinator) createStore(target string) error {
	if workDir, _ := output.Resolve(c.WorkDir); target != "" && jobfile.Within(workDir, target) {
		return diag.New("the work folder lies inside the output").In(c.WorkDir).Fix("Choose another with --work-dir.")
	}
	sum := sha256.Sum256([]byte(cmp.Or(target, rand.Text())))
	dir := filepath.Join(c.WorkDir, fmt.Sprintf("job-%x", sum[:8]))
	c.store = store.Folder(dir)
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(c.WorkDir, 0o777), os.MkdirAll(dir, 0o700)); err != nil {
		return diag.New("cannot use the work folder: %v", diag.Cause(err)).In(c.WorkDir).Fix("Choose another with --work-dir.")
	}
	return nil
}

// prepare completes the plan and saves it.
func (c *coordinator) prepare(ctx context.Context, partsDir string) error {
	for role := range watch.Roles {
		if err := c.loadModule(ctx, role); err != nil {
			return err
		}
		if err := sandbox.CheckFiles(c.plan.Modules[role].Files); err != nil {
			return diag.From(err).In(c.plan.Step(role).String())
		}
	}
	if err := c.spool(ctx); err != nil {
		return err
	}
	c.plan.Parts = partsDir
	c.counters[plan.Splits] = c.plan.Cut(c.Workers)
	c.counters[plan.InputFiles] = int64(len(c.plan.Files))
	for _, file := range c.plan.Files {
		c.counters[plan.InputBytes] += file.Size
	}
	c.parts, c.warnings = make([][]store.File, c.plan.Tasks()), make([][]string, c.plan.Tasks())
	return c.plan.Save(c.store)
}

// loadModule puts the module of a role in the store, so that all tasks run the
// same code whatever happens to its source.
func (c *coordinator) loadModule(ctx context.Context, role watch.Role) error {
	step := c.plan.Step(role)
	if !step.IsModule() {
		return nil
	}
	for earlier := range role {
		if reflect.DeepEqual(c.plan.Step(earlier), step) {
			c.plan.Modules[role] = c.plan.Modules[earlier]
			return nil
		}
	}
	m, wasm, err := module.Load(ctx, step, cache.Open(string(c.store)))
	if err != nil {
		return err
	}
	c.plan.Modules[role] = m
	return c.store.Put(m.File(), wasm)
}

// runTasks runs all tasks, and fills in the counters of result.
func (c *coordinator) runTasks(ctx context.Context, result *Result) error {
	pool := worker.NewPool(string(c.store), &c.plan, c.Workers)
	defer pool.Close()
	defer func() {
		c.counters[plan.Retries] = pool.Retries()
		result.Counters = c.counters.ByName()
		for name, n := range c.userCounters {
			result.UserCounters[name] = *n
		}
	}()
	if err := pool.Run(ctx, 0, len(c.plan.Maps), c.taskDone); err != nil {
		return err
	}
	return pool.Run(ctx, len(c.plan.Maps), c.plan.Tasks(), c.taskDone)
}

func (c *coordinator) taskDone(task int) error {
	m, err := plan.LoadManifest(c.store, task)
	if err != nil {
		return err
	}
	c.parts[task], c.warnings[task] = m.Parts, m.Warnings
	c.counters.Add(m.Counters)
	for name, n := range m.UserCounters {
		if err := c.userCounters.Add([]byte(name), *n); err != nil {
			return err
		}
	}
	if c.Log != nil {
		for line := range strings.Lines(m.Log) {
			// A log that cannot be shown is no reason to fail the job.
			_, _ = fmt.Fprintln(c.Log, diag.Printable(fmt.Sprintf("%s, task %d: %s", c.plan.Job.Name, task, strings.TrimRight(line, "\r\n"))))
		}
	}
	return nil
}

// record returns what _job.json says of the job.
func (c *coordinator) record(result *Result) output.Record {
	job := &c.plan.Job
	step := func(role watch.Role) *output.Step {
		if name := c.plan.Step(role).String(); name != "" {
			return &output.Step{Name: name, SHA256: c.plan.Modules[role].SHA256}
		}
		return nil
	}
	record := output.Record{
		Name: job.Name, Map: step(watch.Map), Combine: step(watch.Combine), Reduce: step(watch.Reduce), Params: job.Params,
		Settings: job.Written, Style: job.Style,
		Counters: result.Counters, UserCounters: result.UserCounters,
	}
	for _, entry := range job.Input {
		record.Input = append(record.Input, entry.Text)
	}
	return record
}

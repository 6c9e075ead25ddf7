package worker

import (
	"context"
	"errors"
	"time"

	"github.com/mrhost/mrhost/internal/plan"
)

// grace is how long earlier tasks may go on after a later one has failed. If
// they fail too, the job reports the first fault in its input on every run.
const grace = time.Second

// A Pool runs the tasks of one plan on a fixed number of workers.
type Pool struct {
	supervisors []*supervisor
}

// NewPool returns a pool for the plan that is saved in the folder storeDir. It
// starts workers as they are needed. The caller must Close it.
func NewPool(storeDir string, p *plan.Plan, workers int) *Pool {
	pool := new(Pool)
	for range min(workers, p.Tasks()) {
		pool.supervisors = append(pool.supervisors, &supervisor{storeDir: storeDir, plan: p})
	}
	return pool
}

// Run runs the tasks from first up to end, and calls done, on the caller's
// goroutine, for each that finishes. It stops at the first failure.
func (p *Pool) Run(ctx context.Context, first, end int, done func(task int) error) error {
	type result struct {
		by   *supervisor
		task int
		err  error
	}
	results := make(chan result)
	running := map[int]context.CancelFunc{}
	next := first
	start := func(s *supervisor) {
		if task := next; task < end {
			next++
			taskCtx, cancel := context.WithCancel(ctx)
			running[task] = cancel
			go func() { results <- result{s, task, s.run(taskCtx, task)} }()
		}
	}
	for _, s := range p.supervisors {
		start(s)
	}

	var failure *result
	var deadline <-chan time.Time
	cancelAfter := func(last int) {
		for task, cancel := range running {
			if task > last {
				cancel()
			}
		}
	}
	for len(running) > 0 {
		select {
		case <-deadline:
			cancelAfter(-1)
		case r := <-results:
			running[r.task]()
			delete(running, r.task)
			if r.err == nil {
				r.err = done(r.task)
			}
			switch {
			case r.err == nil && failure == nil:
				start(r.by)
			case r.err != nil && (failure == nil || r.task < failure.task && !errors.Is(r.err, context.Canceled)):
				failure, deadline = &r, time.After(grace)
				cancelAfter(r.task)
			}
		}
	}
	if failure != nil {
		return failure.err
	}
	return nil
}

// Retries returns how many attempts were repeated.
func (p *Pool) Retries() (n int64) {
	for _, s := range p.supervisors {
		n += s.retries
	}
	return n
}

// Close ends all workers.
func (p *Pool) Close() {
	for _, s := range p.supervisors {
		s.dismiss()
	}
}

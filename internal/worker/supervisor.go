package worker

import (
	"context"
	"crypto/rand"
	"path/filepath"
	"time"

	"github.com/mrhost/mrhost/internal/plan"
	"github.com/mrhost/mrhost/internal/task"
	"github.com/mrhost/mrhost/internal/watch"
)

// maxDeaths is how many workers may die on one task before it fails.
const maxDeaths = 3

// A supervisor runs tasks on one worker at a time, and replaces a worker that
// stalls or dies.
type supervisor struct {
	storeDir string
	plan     *plan.Plan
	worker   *process // nil until it is needed
	retries  int64
}

// A stall is a guest that has passed the timeout.
type stall struct {
	role watch.Role
	at   watch.Position
}

// run returns when a task is done or has failed for good.
func (s *supervisor) run(ctx context.Context, number int) error {
	order := task.Order{Task: number}
	for deaths := 0; ; s.retries++ {
		stalled, died, err := s.attempt(ctx, order)
		switch {
		case stalled != nil && stalled.at.Stage == watch.InBatch && stalled.at.Records > 1:
			// The timeout is for one record, and these may just have added up.
			order.OneByOne = true
		case stalled != nil:
			return task.TimedOut(s.plan, stalled.role, &stalled.at)
		case died && deaths+1 < maxDeaths:
			deaths++
		default:
			return err
		}
	}
}

func (s *supervisor) attempt(ctx context.Context, order task.Order) (stalled *stall, died bool, err error) {
	if s.worker == nil {
		if s.worker, err = startProcess(s.storeDir, filepath.Join(s.storeDir, "board-"+rand.Text())); err != nil {
			return nil, false, err
		}
	}
	w := s.worker
	_ = w.orders.Encode(order) // if the worker is dead, its replies end

	clock := newGuestClock(w.board, s.plan.Job.Timeout)
	defer clock.stop()
	for {
		select {
		case r, alive := <-w.replies:
			if !alive {
				s.dismiss()
				return nil, true, w.death()
			}
			if r.Err != nil {
				return nil, false, r.Err
			}
			return nil, false, nil
		case <-clock.ticks:
			if role, late := clock.sample(); late {
				w.kill()
				stalled = &stall{role, w.board.Guest(role).Position}
				s.dismiss()
				return stalled, false, nil
			}
		case <-ctx.Done():
			s.dismiss()
			return nil, false, ctx.Err()
		}
	}
}

// dismiss ends the worker, if there is one.
func (s *supervisor) dismiss() {
	if s.worker != nil {
		s.worker.kill()
		_ = s.worker.board.Close() // nobody reads it again
		s.worker = nil
	}
}

// A guestClock measures how long each guest has run in its current span, by
// sampling. Since it counts ticks, a suspended laptop causes no timeout.
type guestClock struct {
	board         *watch.Board
	timeout, step time.Duration
	ticks         <-chan time.Time // nil if there is no timeout
	stop          func()

	span  [watch.Roles]uint64
	spent [watch.Roles]time.Duration
}

func newGuestClock(board *watch.Board, timeout time.Duration) *guestClock {
	c := &guestClock{board: board, timeout: timeout, stop: func() {}}
	if timeout > 0 {
		c.step = min(max(timeout/50, time.Millisecond), 100*time.Millisecond)
		ticker := time.NewTicker(c.step)
		c.ticks, c.stop = ticker.C, ticker.Stop
	}
	return c
}

// sample accounts for one tick, and reports a guest that has passed the timeout.
func (c *guestClock) sample() (role watch.Role, late bool) {
	for role := range watch.Roles {
		switch span, running := c.board.Guest(role).Sample(); {
		case span != c.span[role]:
			c.span[role], c.spent[role] = span, 0
		case running:
			if c.spent[role] += c.step; c.spent[role] > c.timeout {
				return role, true
			}
		}
	}
	return 0, false
}

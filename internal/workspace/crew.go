package workspace

import (
	"context"
	"runtime"
	"sync"
)

// maxHelpers is how many goroutines a walk may add to its own. More would queue in the kernel.
const maxHelpers = 7

// A crew walks a tree on several processors. The first error stops all of it.
type crew struct {
	ctx     context.Context //nolint:containedctx // a crew lasts for one call
	cancel  context.CancelCauseFunc
	helpers chan struct{} // holds a token for each helper that is busy
}

// withCrew calls walk, and returns the first error of that or of any job.
func withCrew(ctx context.Context, walk func(*crew) error) error {
	crewCtx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	helpers := min(runtime.GOMAXPROCS(0), maxHelpers)
	c := &crew{ctx: crewCtx, cancel: cancel, helpers: make(chan struct{}, helpers)}
	c.run(func() error { return walk(c) })
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return context.Cause(crewCtx)
}

// start gives a job to a helper if one is free, and otherwise does it. The caller waits on group.
func (c *crew) start(group *sync.WaitGroup, job func() error) {
	select {
	case c.helpers <- struct{}{}:
		group.Go(func() {
			c.run(job)
			<-c.helpers
		})
	default:
		c.run(job)
	}
}

func (c *crew) run(job func() error) {
	if c.ctx.Err() != nil {
		return
	}
	err := job()
	if err != nil {
		c.cancel(err)
	}
}

// A list is a slice that a crew can add to.
type list[T any] struct {
	mu    sync.Mutex
	items []T
}

func (l *list[T]) add(item T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.items = append(l.items, item)
}

package redisstore

import (
	"context"
	"slices"
	"sync"
	"time"
)

// withdrawTimeout bounds the attempt that no call waits for.
const withdrawTimeout = 10 * time.Second

// unanswered holds the requests that the server may or may not have granted. No new request is
// sent while one is here, so it holds at most those that were under way together.
type unanswered struct {
	mu       sync.Mutex
	requests []*request
}

// abandon has a request withdrawn. Its call does not run, so it must not stay charged, nor
// count as a call that has run.
func (s *store) abandon(ctx context.Context, req *request) {
	s.unanswered.add(req)
	go func() { // the call may be sent again to another replica
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), withdrawTimeout)
		defer cancel()
		_ = s.withdraw(ctx, req) // on error, the next Apply tries again
	}()
}

func (s *store) withdrawAbandoned(ctx context.Context) error {
	for _, req := range s.unanswered.list() {
		if err := s.withdraw(ctx, req); err != nil {
			return err
		}
	}
	return nil
}

// withdraw can be repeated, also by several goroutines at once.
func (s *store) withdraw(ctx context.Context, req *request) error {
	if _, err := s.run(ctx, withdrawScript, req); err != nil {
		return err
	}
	s.unanswered.remove(req)
	return nil
}

func (u *unanswered) add(req *request) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.requests = append(u.requests, req)
}

func (u *unanswered) remove(req *request) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.requests = slices.DeleteFunc(u.requests, func(other *request) bool { return other == req })
}

func (u *unanswered) list() []*request {
	u.mu.Lock()
	defer u.mu.Unlock()
	return slices.Clone(u.requests)
}

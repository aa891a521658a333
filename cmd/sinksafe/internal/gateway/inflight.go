package gateway

import (
	"context"
	"sync"
)

// An inFlight knows the calls that are under way, so that nothing is closed beneath one.
type inFlight struct {
	mu      sync.Mutex
	recent  *sync.WaitGroup // the calls that began since the last cut
	earlier <-chan struct{} // closed when all from before it have ended

	cleanUps  sync.WaitGroup
	abandoned chan struct{} // closed when the process ends, and waits for no call any more
}

func newInFlight() *inFlight {
	none := make(chan struct{})
	close(none)
	return &inFlight{recent: new(sync.WaitGroup), earlier: none, abandoned: make(chan struct{})}
}

// begin counts a call, until end is called.
func (f *inFlight) begin() (end func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.recent.Add(1)
	return f.recent.Done
}

// cut returns a channel that is closed when every call that has begun by now has ended.
func (f *inFlight) cut() <-chan struct{} {
	f.mu.Lock()
	defer f.mu.Unlock()
	recent := f.recent
	earlier := f.earlier
	ended := make(chan struct{})
	go func() {
		<-earlier
		recent.Wait()
		close(ended)
	}()
	f.recent = new(sync.WaitGroup)
	f.earlier = ended
	return ended
}

// afterCurrent runs cleanUp in the background, once the calls that are now under way have ended.
func (f *inFlight) afterCurrent(cleanUp func()) {
	ended := f.cut()
	f.cleanUps.Go(func() {
		select {
		case <-ended:
		case <-f.abandoned:
		}
		cleanUp()
	})
}

// drain waits for the calls that are now under way, or until ctx ends.
func (f *inFlight) drain(ctx context.Context) {
	select {
	case <-f.cut():
	case <-ctx.Done():
	}
}

// abandon runs the clean-ups that still wait for calls, and returns when all have run.
func (f *inFlight) abandon() {
	close(f.abandoned)
	f.cleanUps.Wait()
}

package command

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel calls do for the indexes below count, in chunks of a size, each from start up to end.
// It uses as many processors as there are chunks. After an error no further chunk starts.
func inParallel(count, size int, do func(start, end int) error) error {
	if count <= size {
		return do(0, count)
	}
	chunks := (count + size - 1) / size
	starts := make(chan int, chunks)
	for start := 0; start < count; start += size {
		starts <- start
	}
	close(starts)

	var hasFailed atomic.Bool
	work := func() error {
		for start := range starts {
			if hasFailed.Load() {
				break
			}
			err := do(start, min(start+size, count))
			if err != nil {
				hasFailed.Store(true)
				return err
			}
		}
		return nil
	}

	errs := make([]error, min(runtime.GOMAXPROCS(0), chunks))
	var others sync.WaitGroup
	for i := 1; i < len(errs); i++ {
		others.Go(func() { errs[i] = work() })
	}
	errs[0] = work()
	others.Wait()
	return cmp.Or(errs...)
}

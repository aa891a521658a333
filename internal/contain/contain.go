// Package contain calls the functions of others, so that one which panics or hangs fails closed.
package contain

import (
	"context"
	"fmt"
)

// Call turns a panic in f into an error.
func Call[R any](f func() (R, error)) (result R, err error) {
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("panic: %v", v)
		}
	}()
	return f()
}

// Until is Call for a function that may not heed ctx. It returns when ctx ends, and leaves f running.
func Until[R any](ctx context.Context, f func() (R, error)) (none R, _ error) {
	if err := ctx.Err(); err != nil {
		return none, err
	}
	var result R
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = Call(f)
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

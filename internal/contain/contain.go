// Package contain calls code from outside the library, so that a function that panics or hangs fails closed.
package contain

import (
	"context"
	"fmt"
	"runtime/debug"
)

// A Panic is the error that a recovered panic becomes.
type Panic struct {
	Value any
	Stack []byte
}

func (p *Panic) Error() string { return fmt.Sprintf("panic: %v", p.Value) }

// Call turns a panic in f into a *Panic.
func Call[R any](f func() (R, error)) (result R, err error) {
	defer func() {
		if v := recover(); v != nil {
			err = &Panic{Value: v, Stack: debug.Stack()}
		}
	}()
	return f()
}

// Do is Call for a function with no result.
func Do(f func()) error {
	_, err := Call(func() (struct{}, error) {
		f()
		return struct{}{}, nil
	})
	return err
}

// Until is Call for a function that may ignore ctx. It returns when ctx ends, and leaves f running.
func Until[R any](ctx context.Context, f func() (R, error)) (R, error) {
	var none R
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

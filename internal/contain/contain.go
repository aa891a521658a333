// Package contain calls the application's own functions, so that one which panics fails closed.
package contain

import "fmt"

// Call turns a panic in f into an error.
func Call[R any](f func() (R, error)) (result R, err error) {
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("panic: %v", v)
		}
	}()
	return f()
}
